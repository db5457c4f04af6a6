package dev.penstock.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.penstock.lake.LakeTable;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code append} with a cursor: adds every row that is not stored already. */
final class AppendRule {
    private static final Column COPY = new Column(LakeTable.HIDDEN + "copy", DataType.Scalar.BIGINT);

    private AppendRule() {}

    static Change apply(Arrival arrival) {
        Column cursor = arrival.cursor().orElseThrow().column();
        Relation rows = arrival.rows().select(arrival.columns());
        Relation fresh;
        if (arrival.key().isEmpty()) {
            fresh = arrival.stored()
                    .map(stored -> withoutEqualRows(arrival, rows, stored, cursor))
                    .orElse(rows);
        } else {
            List<Column> version = Stream.concat(arrival.key().stream(), Stream.of(cursor))
                    .distinct()
                    .toList();
            fresh = arrival.stored()
                    .map(stored -> Arrival.matching(rows, false, stored.near(rows, version, version), version))
                    .orElse(rows)
                    .distinct();
        }
        Relation inserts = fresh == rows ? rows : arrival.session().materialize(fresh);
        return new Change(
                false,
                inserts,
                Optional.empty(),
                new Change.Effect(
                        OptionalLong.of(arrival.count()),
                        0,
                        arrival.count() - arrival.session().count(inserts)));
    }

    /** Each stored row accounts for one equal row of the batch, so two identical events are both kept. */
    private static Relation withoutEqualRows(Arrival arrival, Relation rows, StoredRows stored, Column cursor) {
        List<Column> compared = arrival.arriving().stream()
                .filter(column -> Column.find(stored.columns(), column.name()).isPresent())
                .toList();
        if (compared.isEmpty()) {
            return rows;
        }
        Relation near = arrival.session()
                .materialize(stored.near(rows, List.of(cursor), compared).select(compared));
        Relation unmatched = subtract(rows, near, compared);
        Map<Boolean, List<Column>> sparse = compared.stream()
                .collect(Collectors.partitioningBy(
                        column -> arrival.sparse().contains(column.name()) && !column.equals(cursor)));
        List<Column> later = requireNonNull(sparse.get(true));
        List<Column> always = requireNonNull(sparse.get(false));
        if (later.isEmpty() || always.isEmpty()) {
            return unmatched;
        }
        // A row that was stored before a column came is NULL there, and is still the same row when it is read again.
        Relation partial = subtract(near, rows, compared)
                .where(later.stream()
                        .map(column -> column.quoted() + " IS NULL")
                        .collect(joining(" OR ")));
        return subtract(unmatched, partial, always);
    }

    private static Relation subtract(Relation rows, Relation others, List<Column> columns) {
        String copy = "row_number() OVER (PARTITION BY "
                + Sql.each(columns, column -> Arrival.comparable(column.quoted(), column)) + ")";
        return Arrival.matching(
                        rows.with(COPY, copy),
                        false,
                        others.with(COPY, copy),
                        Stream.concat(columns.stream(), Stream.of(COPY)).toList())
                .select(rows.columns());
    }
}
