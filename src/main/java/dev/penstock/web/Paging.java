package dev.penstock.web;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;

/** The {@code limit} and {@code cursor} query parameters of a list. A handler takes it as an argument. */
@ParameterObject
public record Paging(@Nullable Integer limit, @Nullable String cursor) {
    public static final Paging FIRST = new Paging(null, null);
    private static final int USUAL_LIMIT = 100;
    private static final int HIGHEST_LIMIT = 1000;

    /** How many rows to fetch: one more than is shown, which tells whether there is a next page. */
    public int fetch() {
        return size() + 1;
    }

    /** For a list by falling ID, the bound in {@code WHERE id < ?}. */
    public long before() {
        Long id = Strings.isNullOrEmpty(cursor) ? Long.valueOf(Long.MAX_VALUE) : Longs.tryParse(cursor);
        if (id == null) {
            throw badCursor();
        }
        return id;
    }

    /** For a list by rising name, the bound in {@code WHERE name > ?}. */
    public String after() {
        return Strings.nullToEmpty(cursor);
    }

    /** The page of rows that were fetched with {@link #fetch}. */
    public <T> Page<T> page(List<T> fetched, Function<T, Object> cursorOf) {
        int size = size();
        return fetched.size() <= size
                ? Page.of(fetched)
                : new Page<>(
                        fetched.subList(0, size),
                        cursorOf.apply(fetched.get(size - 1)).toString());
    }

    /** The page of a short list that is all in memory. */
    public <T> Page<T> slice(List<T> all) {
        Integer start = Strings.isNullOrEmpty(cursor) ? Integer.valueOf(0) : Ints.tryParse(cursor);
        if (start == null || start < 0) {
            throw badCursor();
        }
        return page(all.stream().skip(start).limit(fetch()).toList(), last -> start + size());
    }

    private int size() {
        if (limit != null && (limit < 1 || limit > HIGHEST_LIMIT)) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST, "The limit must be from 1 to " + HIGHEST_LIMIT + ".");
        }
        return requireNonNullElse(limit, USUAL_LIMIT);
    }

    private static PenstockException badCursor() {
        return new PenstockException(
                ErrorCode.INVALID_REQUEST, "The cursor is not one of this list. Pass the \"next\" of the page before.");
    }
}
