package dev.penstock.connector.jdbc;

import com.google.common.math.LongMath;
import dev.penstock.spi.DataType.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * Values that must not be sent to a column, because the database would change them or would not name the column.
 *
 * @param condition the engine's SQL that is true for them, with {@code ?} for the value
 * @param what such a value, for the message
 */
public record Misfit(String condition, String what) {
    public static final Misfit NUL = new Misfit("contains(?, chr(0))", "a NUL character");
    public static final Misfit TRAILING_SPACE = new Misfit("ends_with(?, ' ')", "a space at the end");
    public static final Misfit NOT_FINITE = new Misfit("NOT isfinite(?)", "NaN or infinity");

    public static Misfit longerThan(int characters) {
        return new Misfit("length(?) > " + characters, "more than " + characters + " characters");
    }

    /** For a binary column that pads its values. */
    public static Misfit otherLengthThan(int bytes) {
        return new Misfit("octet_length(?) <> " + bytes, "other than " + bytes + " bytes");
    }

    /** For a time or a timestamp that is kept to so many digits of a second. */
    public static List<Misfit> finerThan(int digits) {
        return digits >= 6
                ? List.of()
                : List.of(new Misfit(
                        "microsecond(?) % " + LongMath.pow(10, 6 - digits) + " <> 0",
                        "more than " + digits + " digits of a second"));
    }

    /** The misfits of a type in a database that has no NaN, no infinity and only the years from 1 to 9999. */
    public static List<Misfit> ofBounded(RemoteColumn column) {
        Misfit years = new Misfit("? < '0001-01-01' OR ? >= '10000-01-01'", "a date outside the years 1 to 9999");
        List<Misfit> misfits = new ArrayList<>();
        if (column.type() instanceof Scalar scalar) {
            switch (scalar) {
                case FLOAT, DOUBLE -> misfits.add(NOT_FINITE);
                case DATE -> misfits.add(years);
                case TIME -> {
                    misfits.add(new Misfit("? = '24:00:00'", "the time 24:00"));
                    misfits.addAll(finerThan(column.scale()));
                }
                case TIMESTAMP, TIMESTAMPTZ -> {
                    misfits.add(years);
                    misfits.addAll(finerThan(column.scale()));
                }
                case TIME_NS, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
                    misfits.add(new Misfit(
                            "regexp_matches(CAST(? AS VARCHAR), '\\.\\d{" + (column.scale() + 1) + "}')",
                            "more than " + column.scale() + " digits of a second"));
                default -> {}
            }
        }
        return misfits;
    }
}
