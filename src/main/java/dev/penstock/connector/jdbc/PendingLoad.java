package dev.penstock.connector.jdbc;

import dev.penstock.spi.Column;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Relation;
import dev.penstock.spi.TableName;
import dev.penstock.spi.Target;
import dev.penstock.spi.Target.Marker;
import dev.penstock.spi.WriteCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One write, from the comparison of its marker to its commit, in the order that every database shares. */
final class PendingLoad implements Target.Pending {
    private final TableLoad load;
    private final DatabaseSession session;
    private final Dialect dialect;
    private final TargetDialect targets;
    private final TableName table;
    private List<RemoteColumn> columns = List.of();
    private long before;
    private long deleted;
    private long inserted;
    private long bytes;

    private PendingLoad(TableLoad load) {
        this.load = load;
        this.session = load.session;
        this.dialect = load.dialect;
        this.targets = load.place.targets();
        this.table = load.table;
    }

    static PendingLoad write(TableLoad load, Target.Write write) {
        PendingLoad pending = new PendingLoad(load);
        try {
            pending.fence(write.expectedSequence());
            pending.apply(write);
            return pending;
        } catch (RuntimeException | Error e) {
            // The connection may be in the middle of a stream, where it would not hear a rollback.
            load.session.abort();
            load.close();
            throw e;
        }
    }

    private void fence(long expected) {
        if (!load.lock()) {
            throw new PenstockException(ErrorCode.CONFLICT, "Another load is still writing " + table + ".");
        }
        if (load.place.markers().current(session).map(Marker::sequence).orElse(0L) != expected) {
            throw new PenstockException(
                    ErrorCode.CONFLICT, table + " was loaded by another run, or dropped, after this one began.");
        }
    }

    private void apply(Target.Write write) {
        TableChange change = DatabaseTarget.changeFor(session, targets, table, write);
        boolean removes = !change.isNew() && (write.replace() || write.deletes().isPresent());
        List<TableLoad.Referrer> referrers = removes ? load.referrers() : List.of();
        Optional<Relation> deletes = write.deletes().filter(keys -> removes && !write.replace());
        boolean inPlace = !referrers.isEmpty()
                && deletes.filter(keys -> isKey(keys.columns(), write.key())).isPresent();
        if (!inPlace) {
            refuseCascades(referrers);
        }
        before = change.isNew() ? 0 : load.count(dialect.name(table));
        TableName into = load.prepare(change);
        columns = dialect.describe(session, dialect.name(into));
        if (inPlace) {
            mergeInPlace(write.inserts(), deletes.orElseThrow());
            return;
        }
        deleted =
                write.replace() ? before : deletes.map(keys -> delete(keys, "")).orElse(0L);
        inserted = send(write.inserts(), dialect.name(into));
        if (change.isNew() && !write.key().isEmpty()) {
            List<Column> key = write.key().stream()
                    .map(name -> Column.find(change.added(), name).orElseThrow())
                    .toList();
            targets.index(into, key).ifPresent(session::execute);
        }
    }

    private void refuseCascades(List<TableLoad.Referrer> referrers) {
        referrers.stream().filter(TableLoad.Referrer::cascades).findFirst().ifPresent(referrer -> {
            throw new PenstockException(
                    ErrorCode.REJECTED,
                    "Replacing rows of %s would delete or change rows of %s, through its foreign key. Use kind merge, which updates rows in place."
                            .formatted(table, referrer.table()));
        });
    }

    /** A row that a foreign key points to must not be deleted only to be inserted again. */
    private void mergeInPlace(Relation inserts, Relation keys) {
        List<RemoteColumn> all = columnsOf(inserts);
        List<RemoteColumn> key = columnsOf(keys);
        String staged = load.temporaryCopy(DatabaseLink.OWN_PREFIX + "rows", all, key);
        long count = send(inserts, staged);
        String match = matching(key, "s");
        deleted = delete(keys, " AND NOT EXISTS (SELECT 1 FROM " + staged + " n WHERE " + matching(key, "n") + ")");
        List<String> values = all.stream()
                .filter(column -> RemoteColumn.find(key, column.name()).isEmpty())
                .map(column -> dialect.name(column.name()))
                .toList();
        long matched = load.count(dialect.name(table) + " t JOIN " + staged + " s ON " + match);
        if (!values.isEmpty()) {
            verify(matched, session.execute(load.updateMatching(staged, match, values)));
        }
        String fresh = "SELECT %s FROM %s s WHERE NOT EXISTS (SELECT 1 FROM %s t WHERE %s)"
                .formatted(dialect.names(all), staged, dialect.name(table), match);
        deleted += matched;
        inserted = verify(count, matched + session.execute(load.insertFrom(fresh, all)));
    }

    private long delete(Relation keys, String further) {
        List<RemoteColumn> key = columnsOf(keys);
        String staged = load.temporaryCopy(DatabaseLink.OWN_PREFIX + "keys", key, key);
        return send(keys, staged) == 0 ? 0 : session.execute(load.deleteMatching(staged, matching(key, "s") + further));
    }

    /** Keys match as in the engine. The plain comparison is there for the index. */
    private String matching(List<RemoteColumn> key, String other) {
        List<String> terms = new ArrayList<>();
        for (RemoteColumn column : key) {
            String left = "t." + dialect.name(column.name());
            String right = other + "." + dialect.name(column.name());
            terms.add(left + " = " + right);
            if (column.type() == Scalar.VARCHAR) {
                terms.add(dialect.exactText(dialect.value(column, left)) + " = "
                        + dialect.exactText(dialect.value(column, right)));
            }
        }
        return String.join(" AND ", terms);
    }

    private long send(Relation relation, String into) {
        try (OutgoingRows rows = new OutgoingRows(relation, columnsOf(relation), load)) {
            long taken = load.insert(into, rows);
            bytes += rows.bytes();
            return verify(rows.count(), taken);
        }
    }

    private long verify(long sent, long taken) {
        if (sent != taken) {
            throw new PenstockException(
                    ErrorCode.REJECTED,
                    "%s took %d of the %d rows that it was sent. Look for a trigger or a rule that drops rows."
                            .formatted(table, taken, sent));
        }
        return taken;
    }

    private List<RemoteColumn> columnsOf(Relation relation) {
        return relation.columns().stream()
                .map(column -> {
                    RemoteColumn stored =
                            RemoteColumn.find(columns, column.name()).orElseThrow();
                    return targets.holds(stored, column.type()) ? stored.withType(column.type()) : stored;
                })
                .toList();
    }

    private static boolean isKey(List<Column> columns, List<String> key) {
        return columns.size() == key.size()
                && key.stream().allMatch(name -> Column.find(columns, name).isPresent());
    }

    @Override
    public WriteCounts counts() {
        return new WriteCounts(before, inserted, before - deleted + inserted, bytes);
    }

    @Override
    public void commit(Marker next) {
        load.commit(next);
    }

    @Override
    public void close() {
        load.close();
    }
}
