package dev.penstock.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.penstock.engine.Widening;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.Predicate;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Whether a file may hold rows that pass a filter, by its partition's values and its statistics. In doubt it may. */
final class Skipping {
    /** Writers cut longer text in statistics, and may end the maximum with one of these to keep it above the values. */
    private static final int WHOLE_TEXT = 32;

    private static final Pattern TIE_BREAKER = Pattern.compile("[\\x7f\\x{fffd}\\x{10ffff}]$");
    /** Some writers pass decimals through a double. */
    private static final int EXACT_DIGITS = 15;

    private final DeltaSchema schema;
    private final DataFile file;
    private final Supplier<JsonNode> statistics;

    /** @param cut whether any text that starts with the upper bound may be there too */
    private record Bounds(Object lower, Object upper, boolean cut) {
        boolean reachesBelow(Object value, boolean orEqual) {
            return compare(lower, value) < (orEqual ? 1 : 0);
        }

        boolean reachesAbove(Object value, boolean orEqual) {
            return compare(upper, value) > (orEqual ? -1 : 0) || cut && ((String) value).startsWith((String) upper);
        }

        boolean allows(Predicate.Operator operator, Object value) {
            return switch (operator) {
                case EQUAL -> reachesBelow(value, true) && reachesAbove(value, true);
                case NOT_EQUAL -> reachesBelow(value, false) || reachesAbove(value, false);
                case LESS -> reachesBelow(value, false);
                case LESS_OR_EQUAL -> reachesBelow(value, true);
                case GREATER -> reachesAbove(value, false);
                case GREATER_OR_EQUAL -> reachesAbove(value, true);
            };
        }
    }

    private Skipping(DeltaSchema schema, DataFile file) {
        this.schema = schema;
        this.file = file;
        this.statistics = Suppliers.memoize(file::parsedStatistics);
    }

    static boolean mayMatch(DataFile file, Predicate filter, DeltaSchema schema) {
        return filter.fold(
                new Skipping(schema, file)::mayMatch, all -> !all.contains(false), any -> any.contains(true));
    }

    private boolean mayMatch(Predicate.Term term) {
        Column column = term.column();
        String name = schema.physicalName(column);
        boolean partition = schema.isPartition(column);
        String value = file.partition().get(name);
        JsonNode nulls = partition || column.type().isNested()
                ? MissingNode.getInstance()
                : statistics.get().path("nullCount").path(name);
        boolean allNull = partition
                ? value == null
                : nulls.isNumber() && nulls.equals(statistics.get().path("numRecords"));
        if (term instanceof Predicate.IsNull test && !test.negated()) {
            return partition ? allNull : !nulls.isNumber() || nulls.asLong() > 0;
        }
        if (allNull || term instanceof Predicate.IsNull) {
            return !allNull;
        }
        Optional<Bounds> bounds = value != null && partition
                ? parse(value, column.type()).map(only -> new Bounds(only, only, false))
                : bounds(name, column.type());
        return bounds.map(known -> allows(known, term)).orElse(true);
    }

    private static boolean allows(Bounds bounds, Predicate.Term term) {
        if (term instanceof Predicate.Compare compare) {
            return bounds.allows(compare.operator(), compare.value());
        }
        if (term instanceof Predicate.In in) {
            return in.values().stream().anyMatch(value -> bounds.allows(Predicate.Operator.EQUAL, value));
        }
        String prefix = ((Predicate.StartsWith) term).prefix();
        return bounds.reachesAbove(prefix, true)
                && (bounds.reachesBelow(prefix, true) || ((String) bounds.lower()).startsWith(prefix));
    }

    private Optional<Bounds> bounds(String name, DataType type) {
        Optional<Object> lower = parse(statistics.get().path("minValues").path(name), type);
        Optional<Object> upper = parse(statistics.get().path("maxValues").path(name), type);
        if (lower.isEmpty() || upper.isEmpty()) {
            return Optional.empty();
        }
        if (upper.get() instanceof String text) {
            String prefix = TIE_BREAKER.matcher(text).replaceFirst("");
            return Optional.of(new Bounds(
                            lower.get(),
                            prefix,
                            prefix.length() < text.length() || text.getBytes(UTF_8).length >= WHOLE_TEXT - 3))
                    .filter(bounds -> UTF_8.newEncoder().canEncode(lower.get() + " " + text));
        }
        return Optional.of(new Bounds(widen(lower.get(), type, -1), widen(upper.get(), type, 1), false));
    }

    /** Statistics have times in milliseconds only. */
    private static Object widen(Object bound, DataType type, int direction) {
        if (bound instanceof Temporal time && type != Scalar.DATE) {
            return time.plus(direction, ChronoUnit.MILLIS);
        }
        if (bound instanceof BigDecimal number
                && type instanceof DataType.Decimal decimal
                && decimal.precision() > EXACT_DIGITS) {
            return number.add(number.abs().movePointLeft(EXACT_DIGITS - 1).multiply(BigDecimal.valueOf(direction)));
        }
        return bound;
    }

    private static Optional<Object> parse(JsonNode value, DataType type) {
        return value.isString() || value.isNumber() || value.isBoolean()
                ? parse(value.asString(), type)
                : Optional.empty();
    }

    private static Optional<Object> parse(String text, DataType type) {
        try {
            if (type == Scalar.VARCHAR || type == Scalar.BOOLEAN) {
                return Optional.of(type == Scalar.VARCHAR ? text : Boolean.valueOf(text));
            }
            if (type == Scalar.DATE || type == Scalar.TIMESTAMP) {
                return Optional.of(
                        type == Scalar.DATE ? LocalDate.parse(text) : LocalDateTime.parse(text.replace(' ', 'T')));
            }
            if (type == Scalar.TIMESTAMPTZ) {
                return Optional.of(OffsetDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') + "Z" : text)
                        .toInstant());
            }
            return Widening.isExact(type) ? Optional.of(new BigDecimal(text)) : Optional.empty();
        } catch (DateTimeException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object left, Object right) {
        return left instanceof String text
                ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8))
                : ((Comparable<Object>) left).compareTo(right);
    }
}
