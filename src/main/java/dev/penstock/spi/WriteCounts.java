package dev.penstock.spi;

/** A table's rows before and after a write, and the rows and bytes written. An updated row is removed and written. */
public record WriteCounts(long before, long written, long after, long bytes) {
    public static WriteCounts unchanged(long rows) {
        return new WriteCounts(rows, 0, rows, 0);
    }
}
