package dev.penstock.load;

import static java.util.stream.Collectors.joining;

import dev.penstock.engine.Session;
import dev.penstock.lake.LakeTable;
import dev.penstock.lake.StoredTypes;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Relation;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A batch on its way into a table that keeps its rows, with all that a kind's rule needs to know.
 *
 * @param rows in the table's columns, then {@link #ORDER}; they can be read many times
 * @param columns the table's columns after the load
 * @param arriving those of them that the batch has
 * @param cursor the cursor's column and scale, if the model has one
 * @param sparse the names of the columns that some stored rows lack
 */
record Arrival(
        Session session,
        Relation rows,
        long count,
        List<Column> columns,
        List<Column> arriving,
        List<Column> key,
        Optional<Ordering> cursor,
        Optional<StoredRows> stored,
        Set<String> sparse) {
    /** Of two rows with equal cursors, the one with more of this is the later. Within one SQL batch it is the same for all. */
    static final Column ORDER = new Column(LakeTable.HIDDEN + "order", DataType.Scalar.BIGINT);

    record Ordering(Column column, Scale scale) {
        String of(String table) {
            return scale.key(table + "." + column.quoted(), column.type());
        }
    }

    /** A condition that two rows are the same in these columns, where NULL is the same as NULL. */
    static String same(List<Column> columns, String left, String right) {
        return columns.stream()
                .map(column -> comparable(left + "." + column.quoted(), column) + " IS NOT DISTINCT FROM "
                        + comparable(right + "." + column.quoted(), column))
                .collect(joining(" AND ", "(", ")"));
    }

    /** The engine calls 30 days and a month equal, and the like; their stored forms differ. */
    static String comparable(String value, Column column) {
        return column.type() instanceof DataType.Scalar scalar && scalar.isInteger()
                ? value
                : StoredTypes.encode(value, column);
    }

    /** Those of the rows that have, or lack, a match among the others in these columns. */
    static Relation matching(Relation rows, boolean found, Relation others, List<Column> columns) {
        return new Relation(
                "SELECT own.* FROM " + rows.from() + " own " + (found ? "SEMI" : "ANTI") + " JOIN " + others.from()
                        + " other ON " + same(columns, "own", "other"),
                rows.columns());
    }
}
