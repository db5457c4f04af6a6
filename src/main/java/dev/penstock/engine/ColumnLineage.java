package dev.penstock.engine;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Which columns of its sources each of a query's columns is computed from. Columns that only filter or join do not count. */
public final class ColumnLineage {
    private final SyntaxTree tree;
    private final Function<Reference, Table> sources;

    public record Origin(String table, String column) implements Comparable<Origin> {
        @Override
        public int compareTo(Origin other) {
            return Comparator.comparing(Origin::table)
                    .thenComparing(Origin::column)
                    .compare(this, other);
        }
    }

    /** A column that has no name in the query has an empty one. */
    public record Output(String name, Set<Origin> origins) {}

    /**
     * The columns of a source or a subquery, as far as they are known.
     *
     * @param others where any column of another name would come from, if there may be more columns
     */
    public record Table(List<Output> columns, Optional<Function<String, Set<Origin>>> others) {
        /** A source whose columns are these, or unknown. */
        public static Table source(String name, Optional<List<String>> columns) {
            Function<String, Set<Origin>> own = column -> Set.of(new Origin(name, column));
            return new Table(
                    columns.orElse(List.of()).stream()
                            .map(column -> new Output(column, own.apply(column)))
                            .toList(),
                    columns.isEmpty() ? Optional.of(own) : Optional.empty());
        }

        public Optional<Set<Origin>> known(String name) {
            return columns.stream()
                    .filter(column -> column.name().equalsIgnoreCase(name))
                    .findFirst()
                    .map(Output::origins);
        }

        public Set<Origin> find(String name) {
            return known(name).or(() -> others.map(other -> other.apply(name))).orElse(Set.of());
        }

        Table renamed(List<String> names) {
            return new Table(
                    IntStream.range(0, Math.max(names.size(), columns.size()))
                            .mapToObj(i -> new Output(
                                    i < names.size()
                                            ? names.get(i)
                                            : columns.get(i).name(),
                                    i < columns.size() ? columns.get(i).origins() : find("*")))
                            .toList(),
                    others);
        }
    }

    /** What the names in one SELECT can mean: its FROM clause as a whole, each table in it, its CTEs, and the query around it. */
    private record Context(
            Table all,
            Map<String, Table> tables,
            Map<String, Table> ctes,
            @Nullable Context outer) {
        Set<Origin> resolve(List<String> names) {
            for (int i = 0; i < names.size() - 1; i++) {
                Table table = tables.get(lower(names.get(i)));
                if (table != null) {
                    return table.find(names.get(i + 1));
                }
            }
            Optional<Set<Origin>> known = all.known(names.get(0));
            if (known.isPresent()) {
                return known.get();
            }
            Set<Origin> outside =
                    outer == null || (names.size() == 1 && all.others().isPresent()) ? Set.of() : outer.resolve(names);
            return outside.isEmpty() ? all.find(names.get(0)) : outside;
        }

        Context with(List<Output> columns, boolean first) {
            List<Output> both = Stream.of(first ? columns : all.columns(), first ? all.columns() : columns)
                    .flatMap(List::stream)
                    .toList();
            return new Context(new Table(both, all.others()), tables, ctes, outer);
        }
    }

    private static final Table NOTHING = new Table(List.of(), Optional.empty());

    private ColumnLineage(SyntaxTree tree, Function<Reference, Table> sources) {
        this.tree = tree;
        this.sources = sources;
    }

    public static Table of(Session planner, ParsedQuery query, Function<Reference, Table> sources) {
        SyntaxTree tree = query.tree(planner);
        return new ColumnLineage(tree, sources).query(tree.root(), new Context(NOTHING, Map.of(), Map.of(), null));
    }

    private Table query(JsonNode node, Context around) {
        Map<String, Table> ctes = new HashMap<>(around.ctes());
        Context scope = new Context(NOTHING, Map.of(), ctes, around);
        for (JsonNode cte : node.path("cte_map").path("map")) {
            ctes.put(
                    lower(cte.path("key").asString()),
                    query(cte.path("value").path("query_node"), scope)
                            .renamed(SyntaxTree.strings(cte.path("value").path("aliases"))));
        }
        if (node.has("select_list")) {
            Map<String, Table> tables = new HashMap<>();
            return select(
                    node.path("select_list"),
                    new Context(from(node.path("from_table"), tables, scope), tables, ctes, around));
        }
        if (node.has("cte_name")) {
            Table first = query(node.path("left"), scope).renamed(SyntaxTree.strings(node.path("aliases")));
            ctes.put(lower(node.path("cte_name").asString()), first);
            return union(first, query(node.path("right"), scope), false);
        }
        String operation = node.path("setop_type").asString();
        return node.path("children")
                .valueStream()
                .limit(operation.equals("EXCEPT") ? 1 : Long.MAX_VALUE)
                .map(child -> query(child, scope))
                .reduce((left, right) -> union(left, right, operation.equals("UNION_BY_NAME")))
                .orElse(NOTHING);
    }

    private Table from(JsonNode node, Map<String, Table> tables, Context scope) {
        String type = node.path("type").asString();
        if (type.equals("JOIN")) {
            return join(node, from(node.path("left"), tables, scope), from(node.path("right"), tables, scope));
        }
        // What stands earlier in a FROM clause can be read laterally.
        Context lateral = new Context(
                tables.values().stream().reduce(NOTHING, (left, right) -> beside(left, right.columns(), right)),
                Map.copyOf(tables),
                scope.ctes(),
                scope);
        List<String> path = SyntaxTree.pathOf(node.has("function") ? node.path("function") : node);
        Table table = switch (type) {
            case "BASE_TABLE" ->
                Optional.ofNullable(scope.ctes().get(lower(String.join(".", path))))
                        .orElseGet(() -> sources.apply(References.of(tree, node)));
            case "TABLE_FUNCTION" ->
                SyntaxWall.isPure(node.path("function"))
                        ? computed(NOTHING, origins(node.path("function"), lateral))
                        : sources.apply(References.of(tree, node));
            case "SUBQUERY" -> query(node.path("subquery").path("node"), lateral);
            case "PIVOT" -> pivot(node, scope);
            default -> NOTHING;
        };
        table = table.renamed(SyntaxTree.strings(node.path("column_name_alias")));
        tables.put(
                lower(node.path("alias").asString(path.isEmpty() ? "#" + tables.size() : path.get(path.size() - 1))),
                table);
        return table;
    }

    private static Table join(JsonNode node, Table left, Table right) {
        String kind = node.path("join_type").asString();
        if (kind.equals("SEMI") || kind.equals("ANTI")) {
            return left;
        }
        List<String> using = SyntaxTree.strings(node.path("using_columns"));
        Function<String, Boolean> shared = name -> using.stream().anyMatch(name::equalsIgnoreCase)
                || (node.path("ref_type").asString().equals("NATURAL")
                        && left.known(name).isPresent()
                        && right.known(name).isPresent());
        List<Output> columns = left.columns().stream()
                .map(column -> !shared.apply(column.name())
                        ? column
                        : switch (kind) {
                            case "RIGHT" -> new Output(column.name(), right.find(column.name()));
                            case "FULL", "OUTER" ->
                                new Output(column.name(), Sets.union(column.origins(), right.find(column.name())));
                            default -> column;
                        })
                .toList();
        return beside(
                new Table(columns, left.others()),
                right.columns().stream()
                        .filter(column -> !shared.apply(column.name()))
                        .toList(),
                right);
    }

    /** The columns that a pivot makes come from all that it spreads or gathers; the others pass through. */
    private Table pivot(JsonNode node, Context scope) {
        Map<String, Table> tables = new HashMap<>();
        Context source = new Context(from(node.path("source"), tables, scope), tables, scope.ctes(), scope);
        Set<Origin> spread = Sets.union(origins(node.path("aggregates"), source), origins(node.path("pivots"), source));
        return computed(
                new Table(
                        source.all().columns().stream()
                                .filter(column -> column.origins().isEmpty() || !spread.containsAll(column.origins()))
                                .toList(),
                        Optional.empty()),
                spread);
    }

    private Table select(JsonNode list, Context context) {
        Table result = NOTHING;
        for (JsonNode item : list) {
            Context withAliases = context.with(result.columns(), false);
            if (item.path("class").asString().equals("STAR")) {
                Table expanded = star(item, withAliases, context);
                result = beside(result, expanded.columns(), expanded);
            } else if (SyntaxTree.functionName(item).equals("unnest") && !item.has("alias")) {
                // A struct unnests into columns that only its type can name.
                result = beside(result, List.of(), computed(NOTHING, origins(item, withAliases)));
            } else {
                String name = item.path("alias")
                        .asString(item.path("column_names")
                                .path(item.path("column_names").size() - 1)
                                .asString(""));
                result = beside(result, List.of(new Output(name, origins(item, withAliases))), NOTHING);
            }
        }
        return result;
    }

    private Table star(JsonNode star, Context forExpressions, Context context) {
        Table table =
                context.tables().getOrDefault(lower(star.path("relation_name").asString("")), context.all());
        Set<String> excluded = Stream.concat(
                        star.path("exclude_list").valueStream(),
                        star.path("qualified_exclude_list").valueStream().map(name -> name.path("column")))
                .map(name -> lower(name.asString("")))
                .collect(Collectors.toSet());
        Pattern picked =
                Pattern.compile(star.path("expr").path("literal").path("text").asString(""));
        List<Output> columns = new ArrayList<>(table.columns().stream()
                .filter(column -> !excluded.contains(lower(column.name()))
                        && picked.matcher(column.name()).find())
                .toList());
        BiConsumer<String, Output> put = (name, replacement) -> {
            if (table.known(name).isEmpty()) {
                columns.add(replacement);
            }
            columns.replaceAll(column -> column.name().equalsIgnoreCase(name) ? replacement : column);
        };
        star.path("replace_list")
                .forEach(entry -> put.accept(
                        entry.path("key").asString(),
                        new Output(entry.path("key").asString(), origins(entry.path("value"), forExpressions))));
        star.path("rename_list")
                .forEach(entry -> put.accept(
                        entry.path("key").path("column").asString(),
                        new Output(
                                entry.path("value").asString(),
                                table.find(entry.path("key").path("column").asString()))));
        return new Table(columns, table.others());
    }

    private Set<Origin> origins(JsonNode node, Context context) {
        String kind = node.path("class").asString("");
        if (kind.equals("COLUMN_REF")) {
            return context.resolve(SyntaxTree.strings(node.path("column_names")));
        }
        if (kind.equals("STAR") || node.has("node")) {
            Table table = node.has("node") ? query(node.path("node"), context) : star(node, context, context);
            return table.columns().stream()
                    .flatMap(column -> column.origins().stream())
                    .collect(Collectors.toSet());
        }
        if (kind.equals("LAMBDA") && node.path("syntax_type").asString("").equals("LAMBDA_KEYWORD")) {
            return origins(
                    node.path("expr"),
                    context.with(
                            node.path("lhs").findValues("column_names").stream()
                                    .map(names -> new Output(names.path(0).asString(), Set.of()))
                                    .toList(),
                            true));
        }
        return node.valueStream()
                .flatMap(child -> origins(child, context).stream())
                .collect(Collectors.toSet());
    }

    private static Table union(Table left, Table right, boolean byName) {
        List<Output> columns = IntStream.range(0, left.columns().size())
                .mapToObj(i -> {
                    Output column = left.columns().get(i);
                    boolean byPosition = !byName
                            && right.others().isEmpty()
                            && left.others().isEmpty()
                            && i < right.columns().size();
                    return new Output(
                            column.name(),
                            Set.copyOf(Sets.union(
                                    column.origins(),
                                    byPosition ? right.columns().get(i).origins() : right.find(column.name()))));
                })
                .toList();
        Table both = new Table(
                columns, left.others().map(others -> name -> Sets.union(others.apply(name), right.find(name))));
        return byName
                ? beside(
                        both,
                        right.columns().stream()
                                .filter(column -> left.known(column.name()).isEmpty())
                                .toList(),
                        right)
                : both;
    }

    /** One table's columns and then some of another's, and whatever else either may have. */
    private static Table beside(Table left, List<Output> columns, Table right) {
        Optional<Function<String, Set<Origin>>> others = Stream.concat(left.others().stream(), right.others().stream())
                .reduce((one, other) -> name -> Sets.union(one.apply(name), other.apply(name)));
        return new Table(
                Stream.concat(left.columns().stream(), columns.stream()).toList(), others);
    }

    private static Table computed(Table known, Set<Origin> origins) {
        return new Table(known.columns(), origins.isEmpty() ? Optional.empty() : Optional.of(name -> origins));
    }

    private static String lower(String name) {
        return Ascii.toLowerCase(name);
    }
}
