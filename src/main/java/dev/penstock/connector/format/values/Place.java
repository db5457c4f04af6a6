package dev.penstock.connector.format.values;

import com.google.common.base.Ascii;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;

/** A line of a file or a row of a sheet, counted from 1. */
public record Place(String file, String unit, long number) {
    private static final int LONGEST_QUOTED = 60;

    public static Place line(String file, long number) {
        return new Place(file, "line", number);
    }

    /** A value as a message shows it. */
    public static String quote(String value) {
        return '"' + Ascii.truncate(value, LONGEST_QUOTED, "...") + '"';
    }

    public Place after(long earlier) {
        return new Place(file, unit, number + earlier);
    }

    public PenstockException error(String message) {
        return error(ErrorCode.INVALID_DATA, message);
    }

    public PenstockException error(ErrorCode code, String message) {
        return new PenstockException(code, this + ": " + message);
    }

    @Override
    public String toString() {
        return file + ", " + unit + " " + number;
    }
}
