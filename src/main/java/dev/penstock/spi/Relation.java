package dev.penstock.spi;

import java.util.List;

/** A query on a work's engine, with its columns. If it reads a source's batches it can be run only once. */
public record Relation(String sql, List<Column> columns) {
    public static Relation empty(List<Column> columns) {
        return new Relation(Sql.noRows(columns), columns);
    }

    public static Relation ofTable(String name, List<Column> columns) {
        return new Relation("SELECT * FROM " + name, columns);
    }

    /** The query in brackets, to stand after FROM. */
    public String from() {
        return "(" + sql + ")";
    }

    public Relation where(String condition) {
        return new Relation("SELECT * FROM " + from() + " WHERE " + condition, columns);
    }

    public Relation select(List<Column> some) {
        return new Relation("SELECT " + Sql.each(some, Column::quoted) + " FROM " + from(), some);
    }
}
