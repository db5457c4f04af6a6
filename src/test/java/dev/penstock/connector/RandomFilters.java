package dev.penstock.connector;

import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Relation;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Seeded rows and filters, over values on which collations, padding, zones and rounding disagree. */
public final class RandomFilters {
    private static final List<Object> TEXT = List.of(
            "", " ", "a", "A", "a ", "a\t", "ab", "B", "á", "ä", "ß", "ss", "a%", "a_", "a\\", "a[b]", "a'", "?",
            "\uFF5E", "😀", "😁");

    private final Random random = new Random(20270314);

    /** A BIGINT {@code id} and a column for each of the types that filters compare. */
    public Relation rows(List<DataType> types, int count) {
        List<Column> columns = new ArrayList<>(List.of(new Column("id", Scalar.BIGINT)));
        types.stream()
                .filter(type -> !valuesOf(type).isEmpty())
                .forEach(type -> columns.add(new Column("c" + columns.size(), type)));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (int id = 0; id < count; id++) {
            List<@Nullable Object> row = new ArrayList<>(List.of(id));
            for (Column column : columns.subList(1, columns.size())) {
                row.add(random.nextInt(8) == 0 ? null : value(column));
            }
            rows.add(row);
        }
        return Samples.relation(columns, rows);
    }

    public Predicate filter(List<Column> columns) {
        return switch (random.nextInt(6)) {
            case 0 -> Predicate.and(List.of(filter(columns), filter(columns)));
            case 1 -> Predicate.or(List.of(filter(columns), filter(columns)));
            default -> term(columns);
        };
    }

    private Predicate term(List<Column> columns) {
        List<Column> text = columns.stream()
                .filter(column -> column.type() == Scalar.VARCHAR)
                .toList();
        Column column = pick(text.isEmpty() || random.nextBoolean() ? columns : text);
        int kind = valuesOf(column.type()).isEmpty() ? 0 : random.nextInt(8);
        if (kind == 0) {
            return new Predicate.IsNull(column, random.nextBoolean());
        }
        if (kind == 1) {
            return new Predicate.In(column, List.of(value(column), value(column)));
        }
        if (kind <= 3 && column.type() == Scalar.VARCHAR) {
            return new Predicate.StartsWith(column, (String) value(column));
        }
        return new Predicate.Compare(column, pick(List.of(Predicate.Operator.values())), value(column));
    }

    private Object value(Column column) {
        return pick(valuesOf(column.type()));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<Object> valuesOf(DataType type) {
        if (type instanceof DataType.Decimal) {
            return parsed(BigDecimal::new, Samples.of(type).toArray(String[]::new));
        }
        if (!(type instanceof Scalar scalar)) {
            return List.of();
        }
        return switch (scalar) {
            case BOOLEAN -> List.of(true, false);
            case SMALLINT, INTEGER -> parsed(BigDecimal::new, "-32768", "0", "1", "7");
            case BIGINT -> parsed(BigDecimal::new, "-1", "7", "9007199254740992", "9007199254740993");
            case VARCHAR -> TEXT;
            case DATE -> parsed(LocalDate::parse, "0001-01-01", "1582-10-10", "2027-03-14", "9999-12-31");
            case TIMESTAMP ->
                parsed(
                        LocalDateTime::parse,
                        "1969-12-31T23:59:59.999999",
                        "2027-03-14T02:30:00.000001",
                        "2027-03-14T02:30:00.000002",
                        "2027-03-14T03:00:01");
            case TIMESTAMPTZ ->
                parsed(Instant::parse, "2027-11-07T05:30:00Z", "2027-11-07T05:30:00.000001Z", "2027-11-07T06:30:00Z");
            default -> List.of();
        };
    }

    private static List<Object> parsed(Function<String, Object> parse, String... texts) {
        return Stream.of(texts).map(parse).toList();
    }
}
