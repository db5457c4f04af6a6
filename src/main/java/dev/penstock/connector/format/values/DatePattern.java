package dev.penstock.connector.format.values;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@code dateformat} or {@code timestampformat} option, in the engine's strptime notation. */
public final class DatePattern {
    private static final Pattern PART = Pattern.compile("%-?(.?)|[^%]+");
    private static final int FIRST_SHORT_YEAR = 1969;

    private final String notation;
    private final DateTimeFormatter formatter;

    public DatePattern(String notation) {
        this.notation = notation.replace("%-", "%");
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        boolean packed =
                Pattern.compile("%[YymdHIMS]%[YymdHIMS]").matcher(this.notation).find();
        for (Matcher part = PART.matcher(notation); part.find(); ) {
            if (part.group(1) == null) {
                builder.appendLiteral(part.group());
            } else {
                append(builder, part.group(1), packed ? 2 : 1);
            }
        }
        if (!notation.matches(".*%-?[dj].*")) {
            builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
        }
        formatter = builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    }

    private void append(DateTimeFormatterBuilder builder, String code, int width) {
        switch (code) {
            case "Y" -> builder.appendValue(ChronoField.YEAR, 4);
            case "y" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_SHORT_YEAR);
            case "m" -> builder.appendValue(ChronoField.MONTH_OF_YEAR, width, 2, SignStyle.NOT_NEGATIVE);
            case "d" -> builder.appendValue(ChronoField.DAY_OF_MONTH, width, 2, SignStyle.NOT_NEGATIVE);
            case "j" -> builder.appendValue(ChronoField.DAY_OF_YEAR, 3);
            case "H" -> builder.appendValue(ChronoField.HOUR_OF_DAY, width, 2, SignStyle.NOT_NEGATIVE);
            case "I" -> builder.appendValue(ChronoField.CLOCK_HOUR_OF_AMPM, width, 2, SignStyle.NOT_NEGATIVE);
            case "M" -> builder.appendValue(ChronoField.MINUTE_OF_HOUR, 2);
            case "S" -> builder.appendValue(ChronoField.SECOND_OF_MINUTE, 2);
            case "g", "f", "n" -> builder.appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, false);
            case "b", "h" -> builder.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
            case "B" -> builder.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
            case "a" -> builder.appendText(ChronoField.DAY_OF_WEEK, TextStyle.SHORT);
            case "A" -> builder.appendText(ChronoField.DAY_OF_WEEK, TextStyle.FULL);
            case "p" -> builder.appendText(ChronoField.AMPM_OF_DAY);
            case "z" -> builder.appendPattern("[XXX][XX][X]");
            case "%" -> builder.appendLiteral('%');
            default ->
                throw new PenstockException(
                        ErrorCode.INVALID_REQUEST,
                        "The date format " + notation + " has %" + code + ", which is not supported. Use %Y, %y, %m,"
                                + " %b, %B, %d, %j, %a, %A, %H, %I, %p, %M, %S, %g, %f, %n and %z.");
        }
    }

    @Nullable
    TemporalAccessor parse(CharSequence text) {
        try {
            TemporalAccessor parsed = formatter.parse(text);
            boolean halfATime =
                    parsed.isSupported(ChronoField.HOUR_OF_AMPM) && !parsed.isSupported(ChronoField.HOUR_OF_DAY);
            return parsed.query(TemporalQueries.localDate()) == null || halfATime ? null : parsed;
        } catch (DateTimeException e) {
            return null;
        }
    }

    Optional<Boolean> dayFirst() {
        return notation.matches("%[dm].%[dm].*") ? Optional.of(notation.startsWith("%d")) : Optional.empty();
    }
}
