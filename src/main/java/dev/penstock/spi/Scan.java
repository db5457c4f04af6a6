package dev.penstock.spi;

import org.apache.arrow.vector.ipc.ArrowReader;

/** A source's answer to a {@link ScanRequest}: the requested columns, by name. */
public sealed interface Scan {
    Pushed pushed();

    /** A query that the engine runs over local files. Its columns have exactly the requested types. */
    record Query(String sql, Pushed pushed) implements Scan {}

    /**
     * Rows that Java fetches. The reader should do no work before its first batch is asked for, and the engine closes
     * it. A vector may be of any type that casts exactly to its column's, as text does to UUID.
     */
    record Batches(ArrowReader reader, Pushed pushed) implements Scan {}

    /** What the source made of the request, for the load report. */
    record Pushed(Predicate filter, boolean limit, long filesRead, long filesPruned) {
        public static final Pushed NOTHING = files(0);

        public static Pushed files(long read) {
            return new Pushed(Predicate.ALWAYS, false, read, 0);
        }
    }
}
