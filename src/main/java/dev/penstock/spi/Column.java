package dev.penstock.spi;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Optional;

/** A named, typed column or struct field. Names keep their case but match without it, as in SQL. */
public record Column(String name, DataType type) {
    public static Optional<Column> find(List<Column> columns, String name) {
        return columns.stream().filter(column -> column.isNamed(name)).findFirst();
    }

    /** The column that a directive names; throws if there is none. */
    public static Column require(List<Column> columns, String name, String directive) {
        return find(columns, name)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.INVALID_PROJECT,
                        directive + " names " + name + ", which is not among the model's columns."
                                + Suggestions.didYouMean(name, names(columns))));
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    public boolean isNamed(String other) {
        return Ascii.equalsIgnoreCase(name, other);
    }

    public Column withType(DataType other) {
        return new Column(name, other);
    }

    /** The name, quoted for the engine. */
    public String quoted() {
        return Sql.name(name);
    }
}
