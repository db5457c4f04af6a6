package dev.penstock.connector.format.xlsx;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.penstock.connector.format.table.Row;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Spells a cell's value. A sheet keeps dates as numbers, which only their format tells from others. */
final class CellText {
    private static final Pattern NOT_A_CODE =
            Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hHmMsS]+])[^]]*]|(?i:general|E[-+])");
    private static final long MILLISECONDS_A_DAY = 86_400_000;
    private static final int DAY_AFTER_9999 = 2_958_466;
    /** Excel counts a 29 February 1900, which never was. */
    private static final int FIRST_OF_MARCH_1900 = 61;

    private static final int MOST_DOUBLE_DIGITS = 17;

    private enum Format {
        NUMBER,
        ZERO_PADDED,
        DATE,
        TIME
    }

    private final boolean from1904;

    private final Map<String, Format> formats = new HashMap<>();

    CellText(boolean from1904) {

        this.from1904 = from1904;
    }

    void addTo(Row row, Cell cell) {
        Object value = cell.getValue();
        if (value == null && cell.getFormula() != null && cell.getRawValue() == null) {
            throw row.get()
                    .error("The formula in " + cell.getAddress() + " has never been calculated. Open the workbook in a"
                            + " spreadsheet program and save it.");
        }
        String text = value == null ? "" : value.toString();
        Row.Kind kind = Row.Kind.BARE;
        if (value instanceof BigDecimal stored) {
            BigDecimal number = shortest(stored);
            String code = requireNonNullElse(cell.getDataFormatString(), "");
            Optional<String> formatted = format(number, formatOf(cell.getDataFormatId(), code), code);
            text = formatted.orElseGet(
                    () -> Math.abs(number.scale()) > 40 ? number.toString() : number.toPlainString());
            kind = formatted.isPresent() ? Row.Kind.BARE : Row.Kind.NUMBER;
        }
        row.add(text.toCharArray(), 0, text.length(), kind);
    }

    /** Excel stores the 1234.56 that was typed as 1234.5599999999999: both are the same double. */
    private static BigDecimal shortest(BigDecimal stored) {
        boolean binary = stored.scale() > 0
                && stored.precision() >= MOST_DOUBLE_DIGITS - 1
                && stored.precision() <= MOST_DOUBLE_DIGITS;
        return binary && Double.isFinite(stored.doubleValue())
                ? new BigDecimal(NumberOutput.toString(stored.doubleValue(), true)).stripTrailingZeros()
                : stored.stripTrailingZeros();
    }

    private Format formatOf(@Nullable Integer id, String code) {
        // These built-in formats are dates in the reader's own language, and the workbook has no code for them.
        if (id != null
                && (id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58)) {
            return Format.DATE;
        }
        return formats.computeIfAbsent(code, written -> {
            String codes = NOT_A_CODE.matcher(written).replaceAll("").toLowerCase(Locale.ROOT);
            if (codes.matches("00+")) {
                return Format.ZERO_PADDED;
            }
            if (codes.matches("(?s).*([yd]|mmm).*")) {
                return Format.DATE;
            }
            return codes.matches("(?s).*[hs].*") ? Format.TIME : Format.NUMBER;
        });
    }

    private Optional<String> format(BigDecimal number, Format format, String code) {
        double days = number.doubleValue();
        if (format == Format.NUMBER || days < 0 || days > Long.MAX_VALUE) {
            return Optional.empty();
        }
        if (format == Format.ZERO_PADDED) {
            int width = CharMatcher.is('0').countIn(NOT_A_CODE.matcher(code).replaceAll(""));
            return number.scale() > 0
                    ? Optional.empty()
                    : Optional.of(Strings.padStart(number.toPlainString(), width, '0'));
        }
        if (days >= DAY_AFTER_9999) {
            return Optional.empty();
        }
        Duration time = Duration.ofMillis(Math.round(days * MILLISECONDS_A_DAY));
        if (format == Format.TIME && (days < 1 || code.matches("(?i).*\\[[hms]+].*"))) {
            String clock = String.format(
                    Locale.ROOT, "%02d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
            return Optional.of(
                    time.toMillisPart() == 0
                            ? clock
                            : clock + String.format(Locale.ROOT, ".%03d", time.toMillisPart()));
        }
        LocalDate start =
                from1904 ? LocalDate.of(1904, 1, 1) : LocalDate.of(1899, 12, days < FIRST_OF_MARCH_1900 ? 31 : 30);
        LocalDateTime moment = start.atStartOfDay().plus(time);
        boolean timed = !moment.toLocalTime().equals(LocalTime.MIDNIGHT) || code.matches("(?i).*h+:m.*");
        return Optional.of(
                timed
                        ? moment.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                        : moment.toLocalDate().toString());
    }
}
