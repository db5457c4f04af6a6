package dev.penstock.spi;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;

/** A column's type, as the engine knows it. */
public sealed interface DataType {
    /** The engine's canonical spelling, which {@link #parse} reads back. */
    @JsonValue
    String sql();

    /** Reads the canonical spelling only; {@code int} or {@code text} must go through the engine first. */
    @JsonCreator
    static DataType parse(String sql) {
        return new DataTypeParser(sql).parse();
    }

    default boolean isNested() {
        return this instanceof ListOf || this instanceof Struct || this instanceof MapOf;
    }

    enum Scalar implements DataType {
        /** The type of a column that has held nothing but NULL. */
        NULL("\"NULL\""),
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INTEGER,
        BIGINT,
        HUGEINT,
        UTINYINT,
        USMALLINT,
        UINTEGER,
        UBIGINT,
        UHUGEINT,
        FLOAT,
        DOUBLE,
        VARCHAR,
        JSON,
        BLOB,
        UUID,
        DATE,
        TIME,
        TIME_NS,
        TIMETZ("TIME WITH TIME ZONE"),
        TIMESTAMP,
        TIMESTAMP_S,
        TIMESTAMP_MS,
        TIMESTAMP_NS,
        TIMESTAMPTZ("TIMESTAMP WITH TIME ZONE"),
        TIMESTAMPTZ_NS,
        INTERVAL,
        BIT,
        BIGNUM,
        GEOMETRY,
        VARIANT;

        private final String sql;

        Scalar() {
            this.sql = name();
        }

        Scalar(String sql) {
            this.sql = sql;
        }

        @JsonValue
        @Override
        public String sql() {
            return sql;
        }

        public boolean isInteger() {
            return compareTo(TINYINT) >= 0 && compareTo(UHUGEINT) <= 0;
        }
    }

    record Decimal(int precision, int scale) implements DataType {
        public static final int MAX_PRECISION = 38;

        @Override
        public String sql() {
            return "DECIMAL(" + precision + "," + scale + ")";
        }
    }

    /** A list; a {@code size} above zero makes it a fixed-size array. */
    record ListOf(DataType element, int size) implements DataType {
        public ListOf(DataType element) {
            this(element, 0);
        }

        @Override
        public String sql() {
            return element.sql() + "[" + (size > 0 ? size : "") + "]";
        }
    }

    record MapOf(DataType key, DataType value) implements DataType {
        @Override
        public String sql() {
            return "MAP(" + key.sql() + ", " + value.sql() + ")";
        }
    }

    record Struct(Form form, List<Column> fields) implements DataType {
        /** A tuple's fields have no names in SQL. A union holds one of its fields at a time. */
        public enum Form {
            STRUCT,
            TUPLE,
            UNION
        }

        public Struct(List<Column> fields) {
            this(Form.STRUCT, fields);
        }

        @Override
        public String sql() {
            return fields.isEmpty()
                    ? form.name()
                    : fields.stream()
                            .map(field -> (form == Form.TUPLE ? "" : Sql.name(field.name()) + " ")
                                    + field.type().sql())
                            .collect(joining(", ", form + "(", ")"));
        }
    }

    record EnumOf(List<String> values) implements DataType {
        @Override
        public String sql() {
            return values.stream().map(Sql::text).collect(joining(", ", "ENUM(", ")"));
        }
    }
}
