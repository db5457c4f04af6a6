package dev.penstock.connector.mysql;

import dev.penstock.connector.jdbc.DatabaseLink;
import dev.penstock.connector.jdbc.DatabaseSession;
import dev.penstock.connector.jdbc.Dialect;
import dev.penstock.connector.jdbc.Markers;
import dev.penstock.connector.jdbc.TableLoad;
import dev.penstock.spi.TableName;
import dev.penstock.spi.Target.Marker;
import java.util.List;
import java.util.Optional;

/**
 * Puts a staging table in a table's place together with its marker, though a rename cannot share a transaction. The
 * marker is committed first, under the staging table's name, and counts from the moment that no table has that name.
 */
record Swap(DatabaseSession session, Markers markers) {
    TableName staging() {
        return own("new");
    }

    /** The marker of a swap that has happened and has not been tidied yet. */
    Optional<Marker> published() {
        return markers.read(session, staging().name()).filter(marker -> !Markers.exists(session, staging()));
    }

    void publish(Marker next, boolean tableExists) {
        Dialect dialect = session.dialect();
        String table = dialect.name(markers.table());
        markers.put(session, staging().name(), next);
        session.commit();
        session.execute("RENAME TABLE " + (tableExists ? table + " TO " + dialect.name(own("old")) + ", " : "")
                + dialect.name(staging()) + " TO " + table);
    }

    /** Finishes a swap that has happened, and removes one that has not. The caller holds the table's lock. */
    void tidy() {
        if (markers.read(session, staging().name()).isPresent()) {
            published().ifPresent(marker -> markers.put(session, markers.table().name(), marker));
            markers.delete(session, staging().name());
            session.commit();
        }
        for (TableName leftover : List.of(staging(), own("old"))) {
            if (Markers.exists(session, leftover)) {
                session.execute("DROP TABLE " + session.dialect().name(leftover));
            }
        }
    }

    private TableName own(String role) {
        TableName table = markers.table();
        return new TableName(table.schema(), DatabaseLink.OWN_PREFIX + role + "_" + TableLoad.fingerprint(table));
    }
}
