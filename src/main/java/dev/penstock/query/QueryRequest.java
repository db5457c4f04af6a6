package dev.penstock.query;

import dev.penstock.table.AsOf;
import org.jspecify.annotations.Nullable;

/**
 * @param limit the most rows to give: by default 10,000 as JSON, and all of them as CSV or Arrow
 * @param timeout such as {@code 30s}; it cannot exceed the server's own
 * @param asOf reads the project's tables as they were
 * @param id a name of the caller's choosing, by which the query can be cancelled
 */
public record QueryRequest(
        String sql,
        @Nullable Long limit,
        @Nullable String timeout,
        @Nullable AsOf asOf,
        @Nullable String id) {
    public static QueryRequest of(String sql, long limit) {
        return new QueryRequest(sql, limit, null, null, null);
    }
}
