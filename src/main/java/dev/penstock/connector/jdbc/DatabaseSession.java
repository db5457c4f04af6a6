package dev.penstock.connector.jdbc;

import com.google.common.base.Strings;
import dev.penstock.spi.Cancellation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, used by one thread. Cancelling unblocks it, and closing it discards what it has not committed. */
public final class DatabaseSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseSession.class);
    private static final int INTERRUPT_SECONDS = 2;

    private final Dialect dialect;
    private final Connection connection;
    private final Cancellation cancellation;
    private final Cancellation.Registration onCancel;
    private volatile @Nullable Statement running;
    private volatile boolean aborted;
    private boolean released;

    /** A use of the driver. */
    public interface Call<A, T> {
        T apply(A argument) throws SQLException;
    }

    DatabaseSession(Dialect dialect, Connection connection, Cancellation cancellation) {
        this.dialect = dialect;
        this.connection = connection;
        this.cancellation = cancellation;
        this.onCancel = cancellation.onCancel(this::abort);
    }

    public Dialect dialect() {
        return dialect;
    }

    /** Uses the connection, and explains a failure. */
    public <T> T call(Call<Connection, T> call) {
        cancellation.check();
        try {
            return call.apply(connection);
        } catch (SQLException e) {
            cancellation.check();
            throw Failures.explain(dialect, e);
        }
    }

    /** A statement that sends its SQL as it is, and that cancelling stops. */
    public Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        running = statement;
        return statement;
    }

    /** Gives the number of rows changed. */
    public long execute(String sql) {
        return call(ignored -> {
            try (Statement statement = statement()) {
                // Triggers may send results of their own first.
                long changed = 0;
                for (boolean rows = statement.execute(sql);
                        rows || statement.getLargeUpdateCount() >= 0;
                        rows = statement.getMoreResults()) {
                    changed = rows ? changed : statement.getLargeUpdateCount();
                }
                return changed;
            }
        });
    }

    public <T> T read(String sql, Call<ResultSet, T> reader) {
        return call(ignored -> {
            try (Statement statement = statement();
                    ResultSet rows = statement.executeQuery(sql)) {
                return reader.apply(rows);
            }
        });
    }

    /** A query's few rows as text, with NULL as the empty string. */
    public List<List<String>> query(String sql) {
        return read(sql, rows -> {
            List<List<String>> all = new ArrayList<>();
            while (rows.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    row.add(Strings.nullToEmpty(rows.getString(i)));
                }
                all.add(row);
            }
            return all;
        });
    }

    /** The first value of a query's first row. */
    public Optional<String> first(String sql) {
        return query(sql).stream().findFirst().map(row -> row.get(0));
    }

    public void commit() {
        call(ignored -> {
            connection.commit();
            return true;
        });
    }

    /** Ends the transaction and hands the connection over. */
    Connection release() {
        onCancel.close();
        call(ignored -> rollBack(connection));
        released = true;
        return connection;
    }

    /** Stops the server's work and drops the connection, from any thread. It returns at once. */
    public void abort() {
        aborted = true;
        CompletableFuture.runAsync(() -> quietly(() -> dialect.interrupt(connection, running)), Database.THREADS)
                .completeOnTimeout(null, INTERRUPT_SECONDS, TimeUnit.SECONDS)
                .thenRunAsync(
                        () -> {
                            quietly(() -> connection.abort(Runnable::run));
                            quietly(connection);
                        },
                        Database.THREADS);
    }

    @Override
    public void close() {
        onCancel.close();
        if (!released && !aborted) {
            released = true;
            closeQuietly(connection);
        }
    }

    static void closeQuietly(@Nullable Connection connection) {
        if (connection != null) {
            // Some drivers commit on close.
            quietly(() -> rollBack(connection));
            quietly(connection);
        }
    }

    private static boolean rollBack(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.rollback();
        }
        return true;
    }

    private static void quietly(AutoCloseable ending) {
        try {
            ending.close();
        } catch (Exception e) {
            // Only the kind of failure is logged: a driver's message may hold a secret.
            LOG.debug("A connection did not end cleanly: {}", e.getClass().getName());
        }
    }
}
