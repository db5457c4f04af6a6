package dev.penstock.web;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a list.
 *
 * @param next the {@code cursor} that gives the following piece, or null after the last
 */
public record Page<T>(List<T> items, @Nullable String next) {
    /** A whole list. */
    public static <T> Page<T> of(List<T> items) {
        return new Page<>(items, null);
    }

    public <R> Page<R> map(Function<T, R> mapper) {
        return new Page<>(items.stream().map(mapper).toList(), next);
    }
}
