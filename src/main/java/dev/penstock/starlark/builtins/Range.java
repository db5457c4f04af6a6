package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Comparisons;
import dev.penstock.starlark.Iteration;
import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.StarlarkIterable;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Starlark's {@code range}. */
record Range(long start, long stop, long step, long count) implements StarlarkIterable {
    static Range of(long start, long stop, long step) {
        if (step == 0) {
            throw new StarlarkException("range: step cannot be zero");
        }
        long count = countOf(start, stop, step);
        if (count < 0) {
            throw new StarlarkException("range: too many elements");
        }
        return new Range(start, stop, step, count);
    }

    /** The number of values from {@code start} towards {@code stop}; negative if that does not fit a long. */
    static long countOf(long start, long stop, long step) {
        if (step > 0 ? start >= stop : start <= stop) {
            return 0;
        }
        long span = (step > 0 ? stop - start : start - stop) - 1;
        return 1 + (step == 1 ? span : Long.divideUnsigned(span, Math.abs(step)));
    }

    long at(long position) {
        return start + position * step;
    }

    /** The part that starts at a position, and has {@code length} elements that are {@code stride} apart. */
    Range slice(long first, long stride, long length) {
        try {
            long newStep = length <= 1 ? Long.signum(step) * Long.signum(stride) : Math.multiplyExact(step, stride);
            long newStop = length == 0 ? at(first) : at(first + (length - 1) * stride) + Long.signum(newStep);
            return new Range(at(first), newStop, newStep, length);
        } catch (ArithmeticException e) {
            throw new StarlarkException("range: the slice's step is out of range", e);
        }
    }

    boolean contains(Number number) {
        if (Comparisons.compare(number, Math.min(start, stop)) < 0
                || Comparisons.compare(number, Math.max(start, stop)) > 0) {
            return false;
        }
        long value = Numbers.toInteger(number, RoundingMode.DOWN).longValue();
        long position = countOf(start, value, step);
        return Comparisons.equal(number, value) && position >= 0 && position < count && at(position) == value;
    }

    @Override
    public Iteration iterate() {
        return new Counter(start, step, count);
    }

    @Override
    public String typeName() {
        return "range";
    }

    @Override
    public boolean truth() {
        return count > 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Range range
                && count == range.count
                && (count == 0 || start == range.start)
                && (count <= 1 || step == range.step);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    @Override
    public String toString() {
        return "range(" + (start == 0 && step == 1 ? "" : start + ", ") + stop + (step == 1 ? "" : ", " + step) + ")";
    }

    private static final class Counter extends Iteration {
        private final long step;
        private long next;
        private long remaining;

        Counter(long start, long step, long count) {
            this.next = start;
            this.step = step;
            this.remaining = count;
        }

        @Override
        public @Nullable Object next() {
            if (remaining == 0) {
                return null;
            }
            remaining--;
            next += step;
            return next - step;
        }
    }
}
