package dev.penstock.connector.jdbc;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.penstock.spi.Cancellation;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the sessions of one link. It keeps one connection between short questions, since connecting is slow. */
public final class Database implements AutoCloseable {
    /** How long a driver is told to try; Penstock itself waits a little longer, for drivers that cannot be told. */
    public static final int CONNECT_SECONDS = 10;

    static final ExecutorService THREADS = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("database-%d")
            .build());

    private final Dialect dialect;
    private final Dialer dialer;
    private final AtomicReference<@Nullable Connection> idle = new AtomicReference<>();

    /** Makes a new connection. */
    public interface Dialer {
        Connection connect() throws SQLException;
    }

    public Database(Dialect dialect, Dialer dialer) {
        this.dialect = dialect;
        this.dialer = dialer;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** A session in a new transaction. */
    public DatabaseSession open(Cancellation cancellation) {
        cancellation.check();
        DatabaseSession session = new DatabaseSession(dialect, connection(cancellation), cancellation);
        try {
            dialect.begin(session);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** Does something in a transaction that is then rolled back, so that it holds no lock afterwards. */
    public <T> T briefly(Cancellation cancellation, Function<DatabaseSession, T> action) {
        try (DatabaseSession session = open(cancellation)) {
            T result = action.apply(session);
            DatabaseSession.closeQuietly(idle.getAndSet(session.release()));
            return result;
        }
    }

    private Connection connection(Cancellation cancellation) {
        CompletableFuture<Connection> result = new CompletableFuture<>();
        THREADS.execute(() -> {
            try {
                Connection connection = reuseOrConnect();
                if (!result.complete(connection)) {
                    connection.close();
                }
            } catch (SQLException e) {
                result.completeExceptionally(Failures.explain(dialect, e));
            } catch (RuntimeException | LinkageError e) {
                result.completeExceptionally(e);
            }
        });
        try (Cancellation.Registration ignored = cancellation.onCancel(() -> result.cancel(false))) {
            return result.orTimeout(CONNECT_SECONDS + 3, TimeUnit.SECONDS).join();
        } catch (RuntimeException e) {
            cancellation.check();
            throw e.getCause() instanceof TimeoutException
                    ? new PenstockException(ErrorCode.UNAVAILABLE, dialect.label() + " did not answer in time.")
                    : PenstockException.from(e);
        }
    }

    private Connection reuseOrConnect() throws SQLException {
        Connection kept = idle.getAndSet(null);
        if (kept != null && kept.isValid(2)) {
            return kept;
        }
        DatabaseSession.closeQuietly(kept);
        Connection connection = dialer.connect();
        try {
            connection.setAutoCommit(!dialect.hasTransactions(connection));
            return connection;
        } catch (SQLException e) {
            DatabaseSession.closeQuietly(connection);
            throw e;
        }
    }

    @Override
    public void close() {
        DatabaseSession.closeQuietly(idle.getAndSet(null));
    }
}
