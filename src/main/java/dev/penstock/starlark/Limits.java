package dev.penstock.starlark;

import java.time.Duration;

/**
 * What one thread of a script may use.
 *
 * @param steps loop turns and calls; work on a large value counts as several
 * @param memoryBytes the data that the script can still reach, not what it has allocated and dropped; at most 1 GB
 * @param callDepth calls active at once
 * @param time from the creation of the thread
 */
public record Limits(long steps, long memoryBytes, int callDepth, Duration time) {
    /** The deepest value that can be compared, hashed or printed. */
    public static final int VALUE_DEPTH = 500;

    /** The longest integer, about 79,000 digits, so that no single operation on one takes long. */
    public static final int INTEGER_BITS = 1 << 18;

    /** A billion steps, a quarter of the heap up to 1 GB, a thousand calls deep, and no practical time limit. */
    public static final Limits DEFAULT =
            new Limits(1_000_000_000L, Runtime.getRuntime().maxMemory() / 4, 1000, Duration.ofDays(365));

    public Limits {
        // Below this, any string or list that fits the limit also fits a Java array.
        memoryBytes = Math.min(memoryBytes, 1L << 30);
    }

    public Limits withSteps(long value) {
        return new Limits(value, memoryBytes, callDepth, time);
    }

    public Limits withMemoryBytes(long value) {
        return new Limits(steps, value, callDepth, time);
    }

    public Limits withTime(Duration value) {
        return new Limits(steps, memoryBytes, callDepth, value);
    }

    /** Refuses to go further into a value that is nested too deeply, as one that contains itself is. */
    public static void checkValueDepth(int depth) {
        if (depth > VALUE_DEPTH) {
            throw StarlarkException.limit(
                    "a value is nested more than " + VALUE_DEPTH + " levels deep, or contains itself");
        }
    }
}
