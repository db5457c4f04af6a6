package dev.penstock.load;

import dev.penstock.spi.Column;
import dev.penstock.model.Directives;
import java.util.List;
import dev.penstock.model.Model;
import java.util.Optional;
import dev.penstock.engine.ParsedQuery;
import dev.penstock.engine.Reference;
import java.util.Set;
import java.util.stream.Stream;
import dev.penstock.spi.TableName;
import java.util.TreeSet;
/**
 * A model that has been read and analysed.
 *
 * @param declared the types that its {@code column} directives give
 * @param references what it and its checks read, apart from its own table
 * @param definition a digest that changes when its table could come out differently
 */
public record CompiledModel(Model model, Executor executor, Analysis analysis, List<Column> declared, List<Check> checks, Optional<ParsedQuery> deleteWhen, List<Reference> references, String definition) {
    public TableName name() {
        return model.name();
    }

    public Directives directives() {
        return model.directives();
    }

    /** The variables that it and its checks read. */
    Set<String> variables() {
        Set<String> names = new TreeSet<>(analysis.variables().orElse(Set.of()));
        ownQueries().forEach(query -> names.addAll(query.variables().keySet()));
        return names;
    }

    /** A check of freshness must run even when nothing has changed, since that is what it is there to notice. */
    boolean isRepeatable() {
        return analysis.repeatable() && analysis.variables().isPresent() && ownQueries().allMatch(ParsedQuery::isRepeatable);
    }

    private Stream<ParsedQuery> ownQueries() {
        return Stream.concat(checks.stream().map(Check::query), deleteWhen.stream());
    }
}
