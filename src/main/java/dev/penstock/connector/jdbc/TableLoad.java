package dev.penstock.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.spi.TableName;
import dev.penstock.spi.Target.Marker;
import dev.penstock.spi.Work;
import java.util.List;

/** The steps of one load whose SQL differs between databases. By default all of them share one transaction. */
public abstract class TableLoad implements AutoCloseable {
    /** How long a load waits for another load, or for any other lock. */
    protected static final int LOCK_SECONDS = 30;

    protected final Place place;
    protected final DatabaseSession session;
    protected final Dialect dialect;
    protected final TableName table;

    /** Where a load goes, and what it works with. */
    public record Place(
            Database database, DatabaseSession session, TargetDialect targets, Markers markers, Work work) {}

    /** A table with a foreign key to the target, and whether deleting a row there changes rows here. */
    public record Referrer(String table, boolean cascades) {}

    protected TableLoad(Place place) {
        this.place = place;
        this.session = place.session();
        this.dialect = session.dialect();
        this.table = place.markers().table();
    }

    /** Shuts out the table's other loads until this one ends, or gives false if one of them does not end in time. */
    protected abstract boolean lock();

    /** A query for each foreign key to the table: its own table's name, and 1 if it cascades or else 0. */
    protected abstract String referrersQuery();

    /** Makes an empty table for this session with some of the table's columns, to be joined by the key, and names it. */
    protected abstract String temporaryCopy(String name, List<RemoteColumn> columns, List<RemoteColumn> key);

    /** The values that a column would change or that it could not take. */
    protected abstract List<Misfit> misfits(RemoteColumn column);

    /** Sends the rows, and gives the server's count of them. */
    protected abstract long insert(String into, OutgoingRows rows);

    /** The statement that deletes each row {@code t} of the table for which a row {@code s} meets the condition. */
    protected String deleteMatching(String other, String condition) {
        return "DELETE t FROM " + dialect.name(table) + " t JOIN " + other + " s ON " + condition;
    }

    /** The statement that sets the columns of each row {@code t} from the row {@code s} that meets the condition. */
    protected abstract String updateMatching(String other, String condition, List<String> quotedColumns);

    /** The statement that inserts a query's rows into the table. */
    protected String insertFrom(String query, List<RemoteColumn> columns) {
        return "INSERT INTO " + dialect.name(table) + " (" + dialect.names(columns) + ") " + query;
    }

    protected long count(String from) {
        return Long.parseLong(session.first("SELECT COUNT(*) FROM " + from).orElseThrow());
    }

    /** Empties the table if it is to be replaced, shapes it, and names the table that takes the rows. */
    protected TableName prepare(TableChange change) {
        if (change.replace() && !change.isNew()) {
            clear();
        }
        change.statements(session, place.targets(), table).forEach(session::execute);
        return table;
    }

    protected void clear() {
        session.execute("DELETE FROM " + dialect.name(table));
    }

    protected void commit(Marker next) {
        place.markers().put(session, table.name(), next);
        session.commit();
    }

    protected final List<Referrer> referrers() {
        return session.query(referrersQuery()).stream()
                .map(row -> new Referrer(row.get(0), row.get(1).equals("1")))
                .toList();
    }

    /** A number that stands for the table, in the names of locks and of staging tables. */
    public static long fingerprint(TableName table) {
        return Hashing.sha256().hashString(table.toString(), UTF_8).asLong() >>> 1;
    }

    @Override
    public void close() {
        session.close();
    }
}
