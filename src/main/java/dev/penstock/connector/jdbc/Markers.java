package dev.penstock.connector.jdbc;

import dev.penstock.spi.Cancellation;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.TableName;
import dev.penstock.spi.Target.Marker;
import java.util.Optional;
import java.util.OptionalLong;

/** The table, one in each target schema, that holds the marker of each table that Penstock has loaded there. */
public final class Markers {
    private static final String NAME = DatabaseLink.OWN_PREFIX + "loads";

    private final Dialect dialect;
    private final TargetDialect targets;
    private final TableName table;
    private final TableName home;

    Markers(Dialect dialect, TargetDialect targets, TableName table) {
        this.dialect = dialect;
        this.targets = targets;
        this.table = table;
        this.home = new TableName(table.schema(), NAME);
    }

    /** The table whose marker this is. */
    public TableName table() {
        return table;
    }

    public Optional<Marker> current(DatabaseSession session) {
        return exists(session, home) && exists(session, table) ? targets.marker(session, this) : Optional.empty();
    }

    /** Makes the schema and the markers' table if need be, in a transaction of their own. */
    void create(Database database, Cancellation cancellation) {
        try {
            database.briefly(cancellation, session -> exists(session, home) || create(session));
        } catch (PenstockException e) {
            // Two first loads into one schema may race.
            if (!database.briefly(cancellation, session -> exists(session, home))) {
                throw new PenstockException(
                        e.code(),
                        "Penstock keeps its place in " + home + ", and could not create it. " + e.reason(),
                        e);
            }
        }
    }

    private boolean create(DatabaseSession session) {
        if (!DatabaseTarget.schemas(session).contains(home.schema())) {
            session.execute("CREATE SCHEMA " + dialect.name(home.schema()));
        }
        session.execute("""
                CREATE TABLE %1$s (table_name %2$s NOT NULL PRIMARY KEY, table_identity %3$s NOT NULL,
                load_sequence BIGINT NOT NULL, load_id %3$s NOT NULL, load_state %3$s NOT NULL)%4$s""".formatted(
                        dialect.name(home),
                        targets.nameDeclaration(),
                        targets.declaration(Scalar.VARCHAR),
                        targets.tableOptions()));
        session.commit();
        return true;
    }

    /**
     * The marker under a name, unless the table has been made anew since. Restoring a backup changes a table's identity
     * too, so a table that has rows keeps its marker.
     */
    public Optional<Marker> read(DatabaseSession session, String name) {
        return session.query("SELECT table_identity, load_sequence, load_id, load_state" + rowOf(name)).stream()
                .findFirst()
                .filter(row -> row.get(0).isEmpty() || row.get(0).equals(identity(session)) || hasRows(session))
                .map(row -> new Marker(Long.parseLong(row.get(1)), row.get(2), row.get(3)));
    }

    /** Stores a marker. One under another name than the table's is for a table that is yet to take its place. */
    public void put(DatabaseSession session, String name, Marker marker) {
        String identity = name.equals(table.name()) ? identity(session) : "";
        // Deleting first would be shorter, but InnoDB's gap locks would then deadlock the loads of two tables.
        String statement = session.first("SELECT 1" + rowOf(name)).isPresent()
                ? "UPDATE %1$s SET table_identity = %3$s, load_sequence = %4$s, load_id = %5$s, load_state = %6$s WHERE table_name = %2$s"
                : "INSERT INTO %s (table_name, table_identity, load_sequence, load_id, load_state) VALUES (%s, %s, %s, %s, %s)";
        session.execute(statement.formatted(
                dialect.name(home),
                dialect.text(name),
                dialect.text(identity),
                marker.sequence(),
                dialect.text(marker.loadId()),
                dialect.text(marker.state())));
    }

    public void delete(DatabaseSession session, String name) {
        session.execute("DELETE" + rowOf(name));
    }

    public static boolean exists(DatabaseSession session, TableName table) {
        return session.dialect().tables(session, Optional.of(table.name())).contains(table);
    }

    private String rowOf(String name) {
        return " FROM " + dialect.name(home) + " WHERE table_name = " + dialect.text(name);
    }

    private String identity(DatabaseSession session) {
        return session.first(targets.identity(table)).orElse("");
    }

    private boolean hasRows(DatabaseSession session) {
        return session.first(dialect.select("1", dialect.name(table), OptionalLong.of(1)))
                .isPresent();
    }
}
