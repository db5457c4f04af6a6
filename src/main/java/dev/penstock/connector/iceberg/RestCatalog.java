package dev.penstock.connector.iceberg;

import dev.penstock.spi.Cancellation;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Source;
import dev.penstock.spi.TableName;
import dev.penstock.spi.TableReader;
import dev.penstock.spi.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An open {@code iceberg} connection. A table's schema in SQL is its namespace, with dots between the levels. */
final class RestCatalog implements TableReader {
    private static final Duration TEST_TIME = Duration.ofSeconds(7);
    private static final Duration LISTING_TIME = Duration.ofSeconds(60);

    private final RestClient client;
    private final Optional<String> warehouse;
    private final FileStore store;
    private @Nullable Map<String, String> configuration;

    RestCatalog(RestClient client, Optional<String> warehouse, FileStore store) {
        this.client = client;
        this.warehouse = warehouse;
        this.store = store;
    }

    /** Some catalogs give their configuration to anybody, so it takes a listing to try the credentials. */
    @Override
    public void test() {
        within(TEST_TIME, cancellation -> client.get(paths(cancellation).namespaces(), Map.of(), cancellation));
        store.test();
    }

    @Override
    public List<TableName> tables() {
        return within(LISTING_TIME, this::tables);
    }

    @Override
    public Optional<Source> table(TableName name, Work work) {
        return load(name, work).or(() -> {
            List<TableName> alike = tables(work.cancellation()).stream()
                    .filter(table -> table.toString().equalsIgnoreCase(name.toString()))
                    .toList();
            return alike.size() == 1 ? load(alike.get(0), work) : Optional.empty();
        });
    }

    private Optional<Source> load(TableName name, Work work) {
        // In a URL, a name of dots alone would step out of the table's path.
        if (name.name().matches("\\.*") || name.schema().matches("\\.*")) {
            return Optional.empty();
        }
        TableIdentifier table = TableIdentifier.of(Namespace.of(name.schema().split("\\.")), name.name());
        return client.find(paths(work.cancellation()).table(table), Map.of(), work.cancellation())
                .map(reply -> new IcebergSource(
                        IcebergTable.inCatalog(
                                name.toString(), store, reply.path("metadata").toString(), work),
                        work));
    }

    private List<TableName> tables(Cancellation cancellation) {
        ResourcePaths paths = paths(cancellation);
        List<TableName> tables = new ArrayList<>();
        Deque<Namespace> unvisited = new ArrayDeque<>(children(Namespace.empty(), cancellation));
        while (!unvisited.isEmpty()) {
            Namespace namespace = unvisited.pop();
            list(paths.tables(namespace), Map.of(), "identifiers", cancellation)
                    .forEach(table -> tables.add(new TableName(
                            namespace.toString(), table.path("name").asString(""))));
            unvisited.addAll(children(namespace, cancellation));
        }
        return tables.stream().sorted().toList();
    }

    private List<Namespace> children(Namespace parent, Cancellation cancellation) {
        String separator = configuration(cancellation)
                .getOrDefault(
                        RESTCatalogProperties.NAMESPACE_SEPARATOR, RESTCatalogProperties.NAMESPACE_SEPARATOR_DEFAULT);
        Map<String, String> query =
                parent.isEmpty() ? Map.of() : Map.of("parent", RESTUtil.namespaceToQueryParam(parent, separator));
        return list(paths(cancellation).namespaces(), query, "namespaces", cancellation).stream()
                .map(levels -> Namespace.of(
                        levels.valueStream().map(JsonNode::asString).toArray(String[]::new)))
                // A catalog with one level may ignore the parent, and list its top level again.
                .filter(child -> child.length() > parent.length())
                .toList();
    }

    private List<JsonNode> list(String path, Map<String, String> query, String member, Cancellation cancellation) {
        List<JsonNode> items = new ArrayList<>();
        Map<String, String> page = new HashMap<>(query);
        while (true) {
            Optional<JsonNode> reply = client.find(path, page, cancellation);
            reply.ifPresent(found -> found.path(member).forEach(items::add));
            String next = reply.flatMap(found -> found.path("next-page-token").stringValueOpt())
                    .orElse("");
            if (next.isEmpty() || next.equals(page.put("pageToken", next))) {
                return items;
            }
        }
    }

    private ResourcePaths paths(Cancellation cancellation) {
        return ResourcePaths.forCatalogProperties(configuration(cancellation));
    }

    /** Only its path prefix and its namespace separator are used. */
    private Map<String, String> configuration(Cancellation cancellation) {
        if (configuration == null) {
            JsonNode reply = client.get(
                    ResourcePaths.config(),
                    warehouse.map(name -> Map.of("warehouse", name)).orElse(Map.of()),
                    cancellation);
            Map<String, String> merged = new HashMap<>();
            for (String part : List.of("defaults", "overrides")) {
                reply.path(part).forEachEntry((name, value) -> merged.put(name, value.asString("")));
            }
            merged.values().removeIf(String::isEmpty);
            configuration = merged;
        }
        return configuration;
    }

    private static <T> T within(Duration time, Function<Cancellation, T> calls) {
        Cancellation cancellation = new Cancellation();
        try (Cancellation.Registration ignored = cancellation.cancelAfter(
                time, "The Iceberg catalog did not answer within " + time.toSeconds() + " seconds.")) {
            return calls.apply(cancellation);
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
