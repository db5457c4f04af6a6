package dev.penstock.load;

import java.sql.Connection;
import java.util.List;

/**
 * A load that has been produced, applied and checked, and that nobody can see yet. One thread calls {@link #commit}
 * inside a transaction, {@link #committed} once that transaction is known to have committed, and always {@link #close}.
 */
public interface PreparedLoad extends AutoCloseable {
    /** Whether nothing had changed, so that the step counts as skipped. */
    boolean skipped();

    /** The report so far. */
    LoadReport report();

    /** Rows that failed a warning. */
    List<FailingRows> samples();

    /**
     * Publishes the table and its cursor as part of the caller's transaction on Penstock's database, in which the caller
     * has checked its lease and will store the report. An outside target commits here too. Throws {@code CONFLICT} if
     * another load of the table came first.
     */
    LoadReport commit(Connection transaction);

    void committed();

    /** Removes what was written, unless {@link #commit} returned: its transaction may then have committed unseen. */
    @Override
    void close();
}
