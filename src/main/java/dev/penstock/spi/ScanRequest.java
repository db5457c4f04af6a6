package dev.penstock.spi;

import java.util.List;
import java.util.OptionalLong;

/**
 * What a query needs of a source. The engine applies the filter and the limit again, so a source may give more rows.
 *
 * @param columns at least one, in the source's order; they include the filter's
 * @param limit usable only by a source that applies the whole filter
 */
public record ScanRequest(List<Column> columns, Predicate filter, OptionalLong limit) {
    public static ScanRequest all(List<Column> columns) {
        return new ScanRequest(columns, Predicate.ALWAYS, OptionalLong.empty());
    }
}
