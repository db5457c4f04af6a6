package dev.penstock.spi;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** A schema and a table in it. A project's own tables have lower-case names; a connection's keep their spelling. */
public record TableName(String schema, String name) implements Comparable<TableName> {
    public static final String DEFAULT_SCHEMA = "main";

    /** A project table from {@code schema.table}, or {@code table} for one in the default schema. */
    @JsonCreator
    public static TableName parse(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        int dot = lower.indexOf('.');
        return dot < 0
                ? new TableName(DEFAULT_SCHEMA, lower)
                : new TableName(lower.substring(0, dot), lower.substring(dot + 1));
    }

    @Override
    public int compareTo(TableName other) {
        return toString().compareTo(other.toString());
    }

    @JsonValue
    @Override
    public String toString() {
        return schema + "." + name;
    }
}
