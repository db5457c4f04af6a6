package dev.penstock.script.standard;

import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.Operator;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A length of time, exact to the nanosecond. */
public record DurationValue(Duration duration) implements Value.Operand, Value.Ordered {
    private static final BigDecimal LONGEST_NANOS = new BigDecimal("1e21");
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,20}(?:\\.\\d{1,20})?)\\s*(ns|us|ms|s|m|h|d|w)");

    /** From the largest to the smallest. */
    static final List<Unit> UNITS = List.of(
            new Unit("week", "w", Duration.ofDays(7)),
            new Unit("day", "d", Duration.ofDays(1)),
            new Unit("hour", "h", Duration.ofHours(1)),
            new Unit("minute", "m", Duration.ofMinutes(1)),
            new Unit("second", "s", Duration.ofSeconds(1)),
            new Unit("millisecond", "ms", Duration.ofMillis(1)),
            new Unit("microsecond", "us", Duration.ofNanos(1000)),
            new Unit("nanosecond", "ns", Duration.ofNanos(1)));

    record Unit(String name, String symbol, Duration length) {
        static Unit of(String symbol) {
            return UNITS.stream()
                    .filter(unit -> unit.symbol.equals(symbol))
                    .findFirst()
                    .orElseThrow(() -> new StarlarkException("the unit must be s, ms, us or ns"));
        }

        DurationValue times(Number count) {
            return ofNanos(Numbers.toDecimal(count).multiply(BigDecimal.valueOf(length.toNanos())));
        }
    }

    /** Reads {@code 1h30m}, {@code 1.5d} or {@code -10s}. */
    static DurationValue parse(String text) {
        String unsigned = text.strip().replaceFirst("^-", "");
        Duration total = Duration.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(unsigned); part.find(); end = part.end()) {
            total = total.plus(Unit.of(part.group(2)).times(new BigDecimal(part.group(1))).duration);
        }
        if (end == 0 || end < unsigned.length()) {
            throw new StarlarkException(Printer.brief(text) + " is not a duration. Write it like 30s, 1h30m or 2d");
        }
        return new DurationValue(text.strip().startsWith("-") ? total.negated() : total);
    }

    static DurationValue ofNanos(BigDecimal nanos) {
        if (nanos.abs().compareTo(LONGEST_NANOS) > 0) {
            throw new StarlarkException("a duration may be at most 30,000 years");
        }
        BigInteger[] parts = Numbers.round(nanos, 0, RoundingMode.HALF_EVEN)
                .toBigInteger()
                .divideAndRemainder(BigInteger.valueOf(1_000_000_000));
        return new DurationValue(Duration.ofSeconds(parts[0].longValue(), parts[1].longValue()));
    }

    BigDecimal nanos() {
        return BigDecimal.valueOf(duration.getSeconds()).movePointRight(9).add(BigDecimal.valueOf(duration.getNano()));
    }

    @Override
    public @Nullable Object binary(Operator operator, Object other, boolean reversed) {
        if (other instanceof Number factor && operator == Operator.MULTIPLY) {
            return ofNanos(nanos().multiply(Numbers.toDecimal(factor)));
        } else if (reversed) {
            return null;
        } else if (other instanceof Number divisor) {
            return operator == Operator.DIVIDE ? ofNanos(over(Numbers.toDecimal(divisor))) : null;
        }
        if (!(other instanceof DurationValue right)) {
            return null;
        }
        return switch (operator) {
            case ADD -> ofNanos(nanos().add(right.nanos()));
            case SUBTRACT -> ofNanos(nanos().subtract(right.nanos()));
            case DIVIDE -> over(right.nanos()).doubleValue();
            case FLOOR_DIVIDE -> Numbers.toInteger(over(right.nanos()), RoundingMode.FLOOR);
            default -> null;
        };
    }

    private BigDecimal over(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw new StarlarkException("division by zero");
        }
        return nanos().divide(divisor, MathContext.DECIMAL128);
    }

    @Override
    public Object negate() {
        return new DurationValue(duration.negated());
    }

    /** The whole length in one unit: a float down to seconds, and an int below. */
    @Override
    public @Nullable Object attribute(String name) {
        for (Unit unit : UNITS) {
            if (name.equals(unit.name + "s")) {
                BigDecimal count = over(BigDecimal.valueOf(unit.length.toNanos()));
                return unit.length.getSeconds() > 0
                        ? Double.valueOf(count.doubleValue())
                        : Numbers.toInteger(count, RoundingMode.DOWN);
            }
        }
        return null;
    }

    @Override
    public Collection<String> attributeNames() {
        return UNITS.stream().map(unit -> unit.name + "s").toList();
    }

    @Override
    public int compareWith(Ordered sameClass) {
        return duration.compareTo(((DurationValue) sameClass).duration);
    }

    @Override
    public String typeName() {
        return "duration";
    }

    @Override
    public boolean truth() {
        return !duration.isZero();
    }

    @Override
    public boolean isHashable() {
        return true;
    }

    /** As {@link #parse} reads it. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(duration.isNegative() ? "-" : "");
        Duration rest = duration.abs();
        for (Unit unit : UNITS.subList(1, UNITS.size())) {
            long count = rest.dividedBy(unit.length);
            rest = rest.minus(unit.length.multipliedBy(count));
            text.append(count == 0 ? "" : count + unit.symbol);
        }
        return duration.isZero() ? "0s" : text.toString();
    }
}
