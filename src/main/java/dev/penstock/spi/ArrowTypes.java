package dev.penstock.spi;

import dev.penstock.spi.DataType.Scalar;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The Arrow vector that carries each type between an adapter and the engine. A type with no plain one travels as text. */
public final class ArrowTypes {
    private ArrowTypes() {}

    public static Schema schema(List<Column> columns) {
        return new Schema(columns.stream()
                .map(column -> field(column.name(), column.type(), true))
                .toList());
    }

    /** The type whose vector carries values of the given one. */
    public static DataType carrier(DataType type) {
        if (type instanceof DataType.ListOf list) {
            return new DataType.ListOf(carrier(list.element()));
        }
        if (type instanceof DataType.MapOf map) {
            return new DataType.MapOf(carrier(map.key()), carrier(map.value()));
        }
        if (type instanceof DataType.Struct struct && struct.form() != DataType.Struct.Form.UNION) {
            return new DataType.Struct(struct.fields().stream()
                    .map(field -> field.withType(carrier(field.type())))
                    .toList());
        }
        if (!(type instanceof Scalar scalar)) {
            return type instanceof DataType.Decimal ? type : Scalar.VARCHAR;
        }
        return switch (scalar) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, BLOB, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                scalar;
            case UTINYINT -> Scalar.SMALLINT;
            case USMALLINT -> Scalar.INTEGER;
            case UINTEGER -> Scalar.BIGINT;
            case UBIGINT -> new DataType.Decimal(20, 0);
            case TIMESTAMP_S, TIMESTAMP_MS -> Scalar.TIMESTAMP;
            default -> Scalar.VARCHAR;
        };
    }

    private static Field field(String name, DataType logical, boolean nullable) {
        DataType type = carrier(logical);
        ArrowType arrow;
        List<Field> children = List.of();
        if (type instanceof DataType.ListOf list) {
            arrow = ArrowType.List.INSTANCE;
            children = List.of(field("item", list.element(), true));
        } else if (type instanceof DataType.MapOf map) {
            arrow = new ArrowType.Map(false);
            children = List.of(new Field(
                    "entries",
                    FieldType.notNullable(ArrowType.Struct.INSTANCE),
                    List.of(field("key", map.key(), false), field("value", map.value(), true))));
        } else if (type instanceof DataType.Struct struct) {
            arrow = ArrowType.Struct.INSTANCE;
            children = schema(struct.fields()).getFields();
        } else if (type instanceof DataType.Decimal decimal) {
            arrow = new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
        } else {
            arrow = scalar((Scalar) type);
        }
        return new Field(name, new FieldType(nullable, arrow, null), children);
    }

    private static ArrowType scalar(Scalar type) {
        return switch (type) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case TINYINT -> new ArrowType.Int(8, true);
            case SMALLINT -> new ArrowType.Int(16, true);
            case INTEGER -> new ArrowType.Int(32, true);
            case BIGINT -> new ArrowType.Int(64, true);
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case BLOB -> ArrowType.Binary.INSTANCE;
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
            case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
            case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
            default -> ArrowType.Utf8.INSTANCE;
        };
    }
}
