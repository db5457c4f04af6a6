package dev.penstock.connector.jdbc;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The engine's type for each of JDBC's, and how a driver is asked for its values. */
public final class JdbcTypes {
    private static final int MICROSECOND_DIGITS = 6;

    private JdbcTypes() {}

    static List<RemoteColumn> describe(ResultSetMetaData described, Dialect dialect) throws SQLException {
        List<RemoteColumn> columns = new ArrayList<>();
        for (int i = 1; i <= described.getColumnCount(); i++) {
            RemoteColumn column = new RemoteColumn(
                    described.getColumnLabel(i),
                    typeOf(described, i),
                    Ascii.toLowerCase(Strings.nullToEmpty(described.getColumnTypeName(i))),
                    described.getPrecision(i),
                    described.getScale(i),
                    described.isNullable(i) != ResultSetMetaData.columnNoNulls);
            columns.add(column.withType(dialect.typeOf(column)));
        }
        return columns;
    }

    private static DataType typeOf(ResultSetMetaData described, int i) throws SQLException {
        int precision = described.getPrecision(i);
        int scale = described.getScale(i);
        boolean fine = scale > MICROSECOND_DIGITS;
        // Drivers' own answers to isSigned cannot be trusted.
        boolean signed = !String.valueOf(described.getColumnTypeName(i)).matches("(?i).*unsigned.*");
        return switch (described.getColumnType(i)) {
            case Types.BOOLEAN -> Scalar.BOOLEAN;
            case Types.BIT -> precision > 1 ? Scalar.VARCHAR : Scalar.BOOLEAN;
            case Types.TINYINT -> signed ? Scalar.TINYINT : Scalar.UTINYINT;
            case Types.SMALLINT -> signed ? Scalar.SMALLINT : Scalar.USMALLINT;
            case Types.INTEGER -> signed ? Scalar.INTEGER : Scalar.UINTEGER;
            case Types.BIGINT -> signed ? Scalar.BIGINT : Scalar.UBIGINT;
            case Types.REAL -> Scalar.FLOAT;
            case Types.FLOAT, Types.DOUBLE -> Scalar.DOUBLE;
            case Types.DECIMAL, Types.NUMERIC ->
                precision > 0
                        ? RemoteColumn.decimal(precision, scale)
                        : new DataType.Decimal(DataType.Decimal.MAX_PRECISION, RemoteColumn.DEFAULT_SCALE);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Scalar.BLOB;
            case Types.DATE -> Scalar.DATE;
            case Types.TIME -> fine ? Scalar.TIME_NS : Scalar.TIME;
            case Types.TIMESTAMP -> fine ? Scalar.TIMESTAMP_NS : Scalar.TIMESTAMP;
            case Types.TIMESTAMP_WITH_TIMEZONE -> fine ? Scalar.TIMESTAMPTZ_NS : Scalar.TIMESTAMPTZ;
            default -> Scalar.VARCHAR;
        };
    }

    /** A Boolean, Long, Float, Double, BigDecimal, byte array, {@code java.time} value or String. */
    public static @Nullable Object read(ResultSet rows, int index, DataType type) throws SQLException {
        Object value = !(type instanceof Scalar scalar)
                ? rows.getBigDecimal(index)
                : switch (scalar) {
                    case BOOLEAN -> rows.getBoolean(index);
                    case TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER -> rows.getLong(index);
                    case UBIGINT -> rows.getBigDecimal(index);
                    case FLOAT -> rows.getFloat(index);
                    case DOUBLE -> rows.getDouble(index);
                    case BLOB -> rows.getBytes(index);
                    // The java.sql types would pass through this machine's time zone and the Julian calendar.
                    case DATE -> rows.getObject(index, LocalDate.class);
                    case TIME, TIME_NS -> rows.getObject(index, LocalTime.class);
                    case TIMESTAMP, TIMESTAMP_NS -> rows.getObject(index, LocalDateTime.class);
                    case TIMESTAMPTZ, TIMESTAMPTZ_NS -> rows.getObject(index, OffsetDateTime.class);
                    default -> rows.getString(index);
                };
        return rows.wasNull() ? null : value;
    }
}
