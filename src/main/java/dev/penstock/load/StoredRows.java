package dev.penstock.load;

import dev.penstock.engine.Casts;
import dev.penstock.engine.Scans;
import dev.penstock.engine.Session;
import dev.penstock.lake.LakeTable;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Source;
import dev.penstock.spi.Sql;
import java.util.List;
import java.util.stream.Stream;

/** A target's rows as a kind's rule reads them: in the types that the table will have, each with its identity. */
final class StoredRows {
    private final Session session;
    private final Source source;
    private final List<Column> columns;
    private final List<Column> deleteBy;
    private final String condition;

    /** The target deletes rows by the values of {@code deleteBy}, which its source can be asked for beside its columns. */
    StoredRows(Session session, Source source, List<Column> columns, List<Column> deleteBy) {
        this(session, source, columns, deleteBy, "true");
    }

    private StoredRows(Session session, Source source, List<Column> columns, List<Column> deleteBy, String condition) {
        this.session = session;
        this.source = source;
        this.columns = columns;
        this.deleteBy = deleteBy;
        this.condition = condition;
    }

    List<Column> columns() {
        return columns;
    }

    /** A column that tells the target which stored row is meant. */
    Column identity() {
        return new Column(
                LakeTable.HIDDEN + "identity",
                deleteBy.isEmpty()
                        ? DataType.Scalar.BOOLEAN
                        : deleteBy.size() == 1 ? deleteBy.get(0).type() : new DataType.Struct(deleteBy));
    }

    /** The identities as the target's own columns. */
    Relation keysOf(Relation identities) {
        String identity = identity().quoted();
        return new Relation(
                "SELECT "
                        + Sql.each(
                                deleteBy,
                                key -> (deleteBy.size() == 1 ? identity : identity + "." + key.quoted()) + " AS "
                                        + key.quoted())
                        + " FROM " + identities.from(),
                deleteBy);
    }

    /** These rows, less those with the given identities. */
    StoredRows without(Relation identities) {
        String gone = identity().quoted() + " IN ("
                + identities.select(List.of(identity())).sql() + ")";
        return new StoredRows(session, source, columns, deleteBy, condition + " AND NOT coalesce(" + gone + ", false)");
    }

    /** At least the rows that equal one of the batch's in the key. They can be read once. */
    Relation near(Relation batch, List<Column> key, List<Column> wanted) {
        // A range of values of one type says nothing about a column that is stored as another.
        return scan(
                wanted,
                KeyRanges.of(
                        session, batch, key.stream().filter(columns::contains).toList()));
    }

    /** As {@link #scan}, but the rows can be read many times. */
    Relation materialize(List<Column> wanted, Predicate filter) {
        return session.materialize(scan(wanted, filter));
    }

    /** The wanted columns, which must include the filter's, and the identity. The rows can be read once. */
    Relation scan(List<Column> wanted, Predicate filter) {
        List<Column> read = Stream.concat(columns.stream(), deleteBy.stream())
                .distinct()
                .filter(column -> deleteBy.contains(column)
                        || Column.find(wanted, column.name()).isPresent())
                .toList();
        String identity = deleteBy.isEmpty()
                ? "true"
                : deleteBy.size() == 1
                        ? deleteBy.get(0).quoted()
                        : "struct_pack(" + Sql.each(deleteBy, Column::quoted) + ")";
        Relation rows = Scans.filtered(source, read.isEmpty() ? columns.subList(0, 1) : read, filter, session)
                .with(identity(), identity)
                .where(condition);
        return Casts.conform(
                rows, Stream.concat(wanted.stream(), Stream.of(identity())).toList());
    }
}
