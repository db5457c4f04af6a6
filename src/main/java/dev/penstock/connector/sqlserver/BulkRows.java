package dev.penstock.connector.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import dev.penstock.connector.jdbc.DatabaseSession;
import dev.penstock.connector.jdbc.OutgoingRows;
import dev.penstock.connector.jdbc.RemoteColumn;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.Sql;
import java.sql.Types;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Feeds rows to the driver's bulk copy. Dates and times go as ISO text, which the server converts. */
final class BulkRows implements ISQLServerBulkData {
    /** Enough for a time with its date and zone. */
    private static final int SPELLED_LENGTH = 40;

    private final transient OutgoingRows rows;
    private final transient List<RemoteColumn> columns;
    private transient @Nullable VectorSchemaRoot batch;
    private int row;

    private BulkRows(OutgoingRows rows) {
        this.rows = rows;
        this.columns = rows.columns();
    }

    static void send(DatabaseSession session, String into, OutgoingRows rows) {
        rows.open(rows.columns().stream().map(BulkRows::expression).toList());
        session.call(connection -> {
            SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
            options.setBulkCopyTimeout(0);
            options.setTableLock(true);
            // Without these, a bulk copy skips constraints and triggers, and replaces NULLs and identity values.
            options.setCheckConstraints(true);
            options.setFireTriggers(true);
            options.setKeepNulls(true);
            options.setKeepIdentity(true);
            try (SQLServerBulkCopy copy = new SQLServerBulkCopy(connection)) {
                copy.setBulkCopyOptions(options);
                copy.setDestinationTableName(into);
                for (int i = 0; i < rows.columns().size(); i++) {
                    copy.addColumnMapping(i + 1, rows.columns().get(i).name());
                }
                copy.writeToServer(new BulkRows(rows));
            }
            return true;
        });
    }

    private static String expression(RemoteColumn column) {
        String name = column.column().quoted();
        String iso = "replace(" + Sql.cast(name, Scalar.VARCHAR) + ", ' ', 'T')";
        return switch (jdbcType(column.type())) {
            case Types.DATE, Types.TIME, Types.TIMESTAMP -> iso;
            // The engine ends it with +00.
            case microsoft.sql.Types.DATETIMEOFFSET -> iso + " || ':00'";
            default -> name;
        };
    }

    private static int jdbcType(DataType type) {
        if (!(type instanceof Scalar scalar)) {
            return Types.DECIMAL;
        }
        return switch (scalar) {
            case BOOLEAN -> Types.BIT;
            case UTINYINT -> Types.TINYINT;
            case SMALLINT -> Types.SMALLINT;
            case INTEGER -> Types.INTEGER;
            case BIGINT -> Types.BIGINT;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case BLOB -> Types.VARBINARY;
            case UUID -> Types.CHAR;
            case DATE -> Types.DATE;
            case TIME, TIME_NS -> Types.TIME;
            case TIMESTAMP, TIMESTAMP_NS -> Types.TIMESTAMP;
            case TIMESTAMPTZ, TIMESTAMPTZ_NS -> microsoft.sql.Types.DATETIMEOFFSET;
            default -> Types.NVARCHAR;
        };
    }

    @Override
    public Set<Integer> getColumnOrdinals() {
        return IntStream.rangeClosed(1, columns.size()).boxed().collect(Collectors.toSet());
    }

    @Override
    public String getColumnName(int column) {
        return columns.get(column - 1).name();
    }

    @Override
    public int getColumnType(int column) {
        return jdbcType(columns.get(column - 1).type());
    }

    @Override
    public int getPrecision(int column) {
        int declared = columns.get(column - 1).precision();
        return switch (getColumnType(column)) {
            case Types.DATE, Types.TIME, Types.TIMESTAMP, microsoft.sql.Types.DATETIMEOFFSET -> SPELLED_LENGTH;
            default -> declared > 0 ? declared : Integer.MAX_VALUE;
        };
    }

    @Override
    public int getScale(int column) {
        return columns.get(column - 1).scale();
    }

    @Override
    public boolean next() {
        row++;
        while (batch == null || row >= batch.getRowCount()) {
            batch = rows.next();
            row = 0;
            if (batch == null) {
                return false;
            }
        }
        return true;
    }

    @Override
    public @Nullable Object[] getRowData() {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            FieldVector vector = requireNonNull(batch).getVector(i);
            values[i] = vector instanceof VarCharVector text && !text.isNull(row)
                    ? new String(text.get(row), UTF_8)
                    : vector.getObject(row);
        }
        return values;
    }
}
