package dev.penstock.engine;

import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import dev.penstock.spi.Source;
import dev.penstock.spi.Sql;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.OptionalLong;

/** Turns a source's scan into a query on the engine. */
public final class Scans {
    private Scans() {}

    /** All of a source's rows and columns. */
    public static Relation all(Source source, Work work) {
        return relation(source.scan(ScanRequest.all(source.columns())), source.columns(), work);
    }

    /** Some of a source's columns, for exactly the rows that pass the filter. */
    public static Relation filtered(Source source, List<Column> columns, Predicate filter, Work work) {
        return relation(source.scan(new ScanRequest(columns, filter, OptionalLong.empty())), columns, work)
                .where(filter.toSql());
    }

    /** The scan's rows, with exactly the columns that were requested. */
    public static Relation relation(Scan scan, List<Column> columns, Work work) {
        if (scan instanceof Scan.Query query) {
            return new Relation(query.sql(), columns).select(columns);
        }
        String view = work.register(((Scan.Batches) scan).reader());
        String typed = Sql.each(
                columns,
                column -> (column.type() == DataType.Scalar.NULL ? "NULL" : Sql.cast(column.quoted(), column.type()))
                        + " AS " + column.quoted());
        return new Relation("SELECT " + typed + " FROM " + view, columns);
    }
}
