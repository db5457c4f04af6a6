package dev.penstock.connector.postgres;

import dev.penstock.connector.jdbc.Misfit;
import dev.penstock.connector.jdbc.OutgoingRows;
import dev.penstock.connector.jdbc.RemoteColumn;
import dev.penstock.connector.jdbc.TableChange;
import dev.penstock.connector.jdbc.TableLoad;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Sql;
import dev.penstock.spi.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One load into PostgreSQL. */
final class PostgresLoad extends TableLoad {
    /** A smaller table is emptied by DELETE, which keeps no reader waiting. */
    private static final int LEAST_TRUNCATED_BYTES = 8 << 20;

    private final String quoted;
    private final String oid;

    /** Whether the table's files are new in this transaction, so that its rows can be written as already vacuumed. */
    private boolean fresh;

    PostgresLoad(Place place) {
        super(place);
        quoted = dialect.name(table);
        oid = "to_regclass(" + dialect.text(quoted) + ")";
    }

    @Override
    protected boolean lock() {
        session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        return tryLock("SELECT pg_advisory_xact_lock(" + fingerprint(table) + ")", LOCK_SECONDS);
    }

    private boolean tryLock(String statement, int seconds) {
        try {
            session.execute(
                    "SAVEPOINT locking; SET LOCAL lock_timeout = '%ds'; %s; SET LOCAL lock_timeout = '%ds'; RELEASE locking"
                            .formatted(seconds, statement, LOCK_SECONDS));
            return true;
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.CONFLICT) {
                throw e;
            }
            session.execute("ROLLBACK TO locking; RELEASE locking");
            return false;
        }
    }

    @Override
    protected String referrersQuery() {
        return "SELECT conrelid::regclass, (confdeltype IN ('c', 'n', 'd') AND conrelid <> confrelid)::integer"
                + " FROM pg_catalog.pg_constraint WHERE contype = 'f' AND confrelid = " + oid;
    }

    @Override
    protected TableName prepare(TableChange change) {
        fresh = change.isNew();
        return super.prepare(change);
    }

    @Override
    protected void clear() {
        fresh = session.first("""
                                SELECT 1 FROM pg_catalog.pg_class WHERE oid = %s AND relkind = 'r' AND NOT relhastriggers
                                AND NOT relrowsecurity AND has_table_privilege(oid, 'TRUNCATE')
                                AND pg_relation_size(oid) >= %d""".formatted(oid, LEAST_TRUNCATED_BYTES)).isPresent()
                && tryLock("LOCK TABLE " + quoted + " IN ACCESS EXCLUSIVE MODE", 1);
        session.execute((fresh ? "TRUNCATE " : "DELETE FROM ") + quoted);
    }

    @Override
    protected String temporaryCopy(String name, List<RemoteColumn> columns, List<RemoteColumn> key) {
        session.execute("CREATE TEMP TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
                .formatted(name, dialect.names(columns), quoted));
        return "pg_temp." + name;
    }

    @Override
    protected List<Misfit> misfits(RemoteColumn column) {
        List<Misfit> misfits = new ArrayList<>();
        DataType type = column.type();
        if (type == Scalar.VARCHAR) {
            misfits.add(Misfit.NUL);
        } else if (Wire.elementOf(type) == Scalar.VARCHAR) {
            misfits.add(new Misfit("contains(array_to_string(?, ''), chr(0))", Misfit.NUL.what()));
        } else if (type == Scalar.TIME || type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ) {
            misfits.addAll(Misfit.finerThan(column.scale()));
        }
        if (type == Scalar.VARCHAR && column.precision() > 0 && ownWire(column).isPresent()) {
            misfits.add(Misfit.longerThan(column.precision()));
        }
        if (column.remoteType().equals("bpchar")) {
            misfits.add(Misfit.TRAILING_SPACE);
        }
        return misfits;
    }

    @Override
    protected long insert(String into, OutgoingRows rows) {
        long count = rows.columns().stream().allMatch(column -> ownWire(column).isPresent())
                ? copy(into, rows, column -> ownWire(column).orElseThrow())
                : insertByCasting(into, rows);
        if (!into.equals(quoted)) {
            // Nothing else gathers statistics on a temporary table, and the join with it needs them.
            session.execute("ANALYZE " + into);
        }
        return count;
    }

    private long copy(String into, OutgoingRows rows, Function<RemoteColumn, Wire> wires) {
        String statement = "COPY %s (%s) FROM STDIN (FORMAT binary, FREEZE %s)"
                .formatted(into, dialect.names(rows.columns()), fresh && into.equals(quoted));
        return CopyWriter.copy(session, statement, rows, wires);
    }

    /** The binary form that the column itself takes, if Penstock writes it and can tell which values fit. */
    private static Optional<Wire> ownWire(RemoteColumn column) {
        Wire carrier = Wire.carrying(column.type());
        if (column.scale() < 0) {
            return Optional.empty();
        }
        return switch (column.remoteType()) {
            case "character varying", "bpchar", "json" -> Optional.of(Wire.TEXT);
            case "jsonb", "uuid" -> Wire.named(column.remoteType());
            default ->
                Optional.of(carrier)
                        .filter(wire -> wire.shapedLike(column.type()).equals(column.remoteType()))
                        .filter(wire ->
                                !column.type().isNested() || !wire.sql.startsWith("time") || column.scale() == 6);
        };
    }

    /** Copies the rows to a temporary table, from which the server casts them. */
    private long insertByCasting(String into, OutgoingRows rows) {
        String staged = "pg_temp." + place.work().uniqueName("cast");
        List<RemoteColumn> columns = rows.columns();
        session.execute("CREATE TEMP TABLE %s (%s) ON COMMIT DROP"
                .formatted(
                        staged,
                        Sql.each(
                                columns,
                                column -> dialect.name(column.name()) + " "
                                        + Wire.carrying(column.type()).shapedLike(column.type()))));
        copy(staged, rows, column -> Wire.carrying(column.type()));
        columns.stream().filter(column -> ownWire(column).isEmpty()).forEach(column -> checkCast(staged, column));
        return session.execute("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s"
                .formatted(into, dialect.names(columns), Sql.each(columns, this::cast), staged));
    }

    private void checkCast(String staged, RemoteColumn column) {
        String declared = session.first(
                        "SELECT format_type(atttypid, atttypmod) FROM pg_catalog.pg_attribute WHERE attrelid = %s AND attname = %s"
                                .formatted(oid, dialect.text(column.name())))
                .orElseThrow();
        // Not every type has equality, but these two have equal values with different text.
        String compared = column.remoteType().matches("(numeric|bpchar).*") ? column.remoteType() : "text";
        String changed = "SELECT 1 FROM %1$s WHERE CAST(CAST(%2$s AS %3$s) AS %4$s) <> CAST(%2$s AS %4$s) LIMIT 1"
                .formatted(staged, cast(column), declared, compared);
        boolean lost;
        try {
            lost = session.first(changed).isPresent();
        } catch (PenstockException e) {
            throw new PenstockException(e.code(), "Column " + column.name() + ": " + e.reason(), e);
        }
        if (lost) {
            throw new PenstockException(
                    ErrorCode.VALUE_LOST,
                    "Column %s has a value that the %s column in %s would round or cut."
                            .formatted(column.name(), declared, table));
        }
    }

    private String cast(RemoteColumn column) {
        return "CAST(" + dialect.name(column.name()) + " AS " + column.remoteType() + ")";
    }

    @Override
    protected String deleteMatching(String other, String condition) {
        return "DELETE FROM " + quoted + " t USING " + other + " s WHERE " + condition;
    }

    @Override
    protected String updateMatching(String other, String condition, List<String> quotedColumns) {
        return "UPDATE %s t SET %s FROM %s s WHERE %s"
                .formatted(quoted, Sql.each(quotedColumns, column -> column + " = s." + column), other, condition);
    }

    @Override
    protected String insertFrom(String query, List<RemoteColumn> columns) {
        return super.insertFrom("OVERRIDING SYSTEM VALUE " + query, columns);
    }
}
