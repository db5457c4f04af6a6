package dev.penstock.spi;

import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.DataType.Struct;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a type as the engine prints it. */
final class DataTypeParser {
    private static final List<Scalar> LONGEST_FIRST = Stream.of(Scalar.values())
            .sorted(Comparator.comparing(scalar -> -scalar.sql().length()))
            .toList();

    private final String text;
    private int position;

    DataTypeParser(String text) {
        this.text = text;
    }

    DataType parse() {
        DataType type = type();
        if (position < text.length()) {
            throw unknown();
        }
        return type;
    }

    private DataType type() {
        DataType type = element();
        while (take("[")) {
            String size = until("]");
            type = new DataType.ListOf(type, size.isEmpty() ? 0 : Integer.parseInt(size));
        }
        return type;
    }

    private DataType element() {
        if (take("DECIMAL(")) {
            return new DataType.Decimal(
                    Integer.parseInt(until(",")), Integer.parseInt(until(")").strip()));
        }
        if (take("MAP(")) {
            List<DataType> parts = items(this::type);
            return new DataType.MapOf(parts.get(0), parts.get(1));
        }
        if (take("ENUM(")) {
            return new DataType.EnumOf(items(() -> quoted("'")));
        }
        for (Struct.Form form : Struct.Form.values()) {
            if (take(form.name())) {
                return new Struct(form, take("(") ? fields(form) : List.of());
            }
        }
        if (take("NULL")) {
            return Scalar.NULL;
        }
        for (Scalar scalar : LONGEST_FIRST) {
            if (take(scalar.sql())) {
                if (take(" COLLATE ")) {
                    while (position < text.length() && ",)[".indexOf(text.charAt(position)) < 0) {
                        position++;
                    }
                }
                return scalar;
            }
        }
        throw unknown();
    }

    private List<Column> fields(Struct.Form form) {
        if (form == Struct.Form.TUPLE) {
            List<DataType> types = items(this::type);
            return IntStream.range(0, types.size())
                    .mapToObj(i -> new Column("v" + (i + 1), types.get(i)))
                    .toList();
        }
        return items(() -> {
            String name = text.startsWith("\"", position) ? quoted("\"") + until(" ") : until(" ");
            return new Column(name, type());
        });
    }

    private <T> List<T> items(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        while (!take(")")) {
            items.add(item.get());
            take(", ");
        }
        return List.copyOf(items);
    }

    private String quoted(String quote) {
        StringJoiner parts = new StringJoiner(quote);
        if (!take(quote)) {
            throw unknown();
        }
        do {
            parts.add(until(quote));
        } while (take(quote));
        return parts.toString();
    }

    private String until(String end) {
        int found = text.indexOf(end, position);
        if (found < 0) {
            throw unknown();
        }
        String taken = text.substring(position, found);
        position = found + end.length();
        return taken;
    }

    private boolean take(String token) {
        boolean found = text.startsWith(token, position);
        if (found) {
            position += token.length();
        }
        return found;
    }

    private PenstockException unknown() {
        return new PenstockException(
                ErrorCode.NOT_SUPPORTED, "The type " + text + " is not supported. Cast it to another.");
    }
}
