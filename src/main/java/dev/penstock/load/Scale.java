package dev.penstock.load;

import dev.penstock.engine.Session;
import dev.penstock.engine.Widening;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Sql;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a cursor's values are ordered. Text that spells numbers or times is ordered by what it spells. */
enum Scale {
    NUMBER,
    TIME,
    TEXT;

    static final Pattern NUMBER_TEXT = Pattern.compile("[-+]?\\d{1,29}(\\.\\d{1,30})?");

    /** An expression to order a value by. It is NULL for text that spells nothing on this scale. */
    String key(String value, DataType type) {
        if (type != DataType.Scalar.VARCHAR || this == TEXT) {
            return value;
        }
        return this == NUMBER
                ? "TRY_CAST(" + value + " AS DECIMAL(38, 9))"
                : "coalesce(TRY_CAST(%1$s AS TIMESTAMPTZ), try_strptime(%1$s, ['%%a, %%d %%b %%Y %%H:%%M:%%S GMT', '%%a, %%d %%b %%Y %%H:%%M:%%S %%z'])::TIMESTAMPTZ)"
                        .formatted(value);
    }

    /** The scale of a type, unless it takes the values to tell. */
    static Optional<Scale> of(DataType type) {
        if (type == DataType.Scalar.VARCHAR || type == DataType.Scalar.NULL) {
            return Optional.empty();
        }
        return Optional.of(Widening.isNumber(type) ? NUMBER : Widening.isPointInTime(type) ? TIME : TEXT);
    }

    static Scale ofText(String value) {
        return NUMBER_TEXT.matcher(value).matches()
                ? NUMBER
                : value.matches("\\d{4}-\\d\\d?-\\d.*|\\w{3}, \\d.*") ? TIME : TEXT;
    }

    /** Numbers only if all the values are, since some IDs in any alphabet are all digits; times if most are. */
    static Scale ofValues(Session session, Relation rows, Column column) {
        String value = column.quoted();
        return valueOf(session.value(
                "SELECT CASE WHEN bool_and(regexp_full_match(%1$s, %2$s)) THEN 'NUMBER' WHEN count(%3$s) * 2 > count(*) THEN 'TIME' ELSE 'TEXT' END FROM %4$s WHERE %1$s <> ''"
                        .formatted(
                                Sql.cast(value, DataType.Scalar.VARCHAR),
                                Sql.text(NUMBER_TEXT.pattern()),
                                TIME.key(Sql.cast(value, DataType.Scalar.VARCHAR), DataType.Scalar.VARCHAR),
                                rows.from())));
    }
}
