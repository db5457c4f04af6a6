package dev.penstock.load;

import dev.penstock.engine.Ordinals;
import dev.penstock.engine.Session;
import dev.penstock.engine.Widening;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Predicate.Operator;
import dev.penstock.spi.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Narrows a search of a table to where a batch's keys can be, so that a small load costs the same in a large table. */
final class KeyRanges {
    private static final int LONGEST_LIST = 200;

    private KeyRanges() {}

    /** A filter that keeps at least every row that equals one of the batch's in these columns. The batch is read twice. */
    static Predicate of(Session session, Relation batch, List<Column> columns) {
        return Predicate.and(columns.stream()
                .filter(KeyRanges::isOrdered)
                .map(column -> range(session, batch, column))
                .toList());
    }

    private static boolean isOrdered(Column column) {
        return Widening.isExact(column.type())
                || Set.of(
                                DataType.Scalar.VARCHAR,
                                DataType.Scalar.DATE,
                                DataType.Scalar.TIMESTAMP,
                                DataType.Scalar.TIMESTAMPTZ)
                        .contains(column.type());
    }

    private static Predicate range(Session session, Relation batch, Column column) {
        String name = column.quoted();
        List<@Nullable String> summary = session.query(
                        "SELECT %s, %s, count(%s), count(*), approx_count_distinct(%3$s) FROM %s"
                                .formatted(
                                        Ordinals.of("min(" + name + ")", column.type()),
                                        Ordinals.of("max(" + name + ")", column.type()),
                                        name,
                                        batch.from()))
                .get(0);
        List<Predicate> parts = new ArrayList<>();
        value(column, summary.get(0))
                .ifPresent(least -> parts.add(new Predicate.Compare(column, Operator.GREATER_OR_EQUAL, least)));
        value(column, summary.get(1))
                .ifPresent(most -> parts.add(new Predicate.Compare(column, Operator.LESS_OR_EQUAL, most)));
        if (Long.parseLong(summary.get(4)) <= LONGEST_LIST) {
            List<Optional<Object>> values = session
                    .query("SELECT DISTINCT %s FROM %s WHERE %s IS NOT NULL"
                            .formatted(Ordinals.of(name, column.type()), batch.from(), name))
                    .stream()
                    .map(row -> value(column, row.get(0)))
                    .toList();
            if (!values.contains(Optional.<Object>empty())) {
                parts.add(
                        values.isEmpty()
                                ? new Predicate.IsNull(column, false)
                                : new Predicate.In(
                                        column,
                                        values.stream()
                                                .flatMap(Optional::stream)
                                                .toList()));
            }
        }
        boolean hasNull = !Objects.equals(summary.get(2), summary.get(3));
        return hasNull
                ? Predicate.or(List.of(Predicate.and(parts), new Predicate.IsNull(column, false)))
                : Predicate.and(parts);
    }

    private static Optional<Object> value(Column column, @Nullable String text) {
        return Optional.ofNullable(text).flatMap(ordinal -> Ordinals.value(column.type(), ordinal));
    }
}
