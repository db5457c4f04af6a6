package dev.penstock.connector.format.values;

import java.nio.CharBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.Year;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;

/** Takes apart one written date, timestamp or time of day after another, without allocating for the usual forms. */
final class MomentText {
    private static final int ISO_DATE_LENGTH = 10;
    private static final int MOST_OFFSET_HOURS = 18;

    private final List<DatePattern> patterns;

    /** Whether the text does not show which of its first two numbers is the day. */
    boolean unordered;

    boolean dotted;
    boolean hasTime;
    boolean hasZone;
    /** Whether the engine reads it as it stands. */
    boolean plain;

    int nanos;
    private int year;
    private int month;
    private int day;
    private int secondOfDay;
    private int offsetSeconds;
    private char[] text = {};
    private int at;
    private int to;

    MomentText(List<DatePattern> patterns) {
        this.patterns = patterns;
    }

    /** Reads a date with or without a time. Whether there is such a day is for {@link #exists} to say. */
    boolean read(char[] chars, int from, int end) {
        start(chars, from, end);
        for (DatePattern pattern : patterns) {
            TemporalAccessor parsed = pattern.parse(CharBuffer.wrap(chars, from, end - from));
            if (parsed != null) {
                adopt(parsed);
                return true;
            }
        }
        if (!readDate()) {
            return false;
        }
        if (at == to) {
            return true;
        }
        plain &= text[at] == 'T' || text[at] == ' ';
        return (take('T') || take('t') || take(' ') || take(',') && take(' ')) && readTime() && readZone() && at == to;
    }

    /** Reads hours, minutes and seconds. Without seconds it could as well be a score or a duration. */
    boolean readTimeOfDay(char[] chars, int from, int end) {
        start(chars, from, end);
        return readTime() && at == to && plain && nanos % 1000 == 0;
    }

    boolean exists(boolean dayFirst) {
        int actualMonth = unordered && dayFirst ? day : month;
        int actualDay = unordered && dayFirst ? month : day;
        return year > 0
                && actualMonth >= 1
                && actualMonth <= 12
                && actualDay >= 1
                && actualDay <= Month.of(actualMonth).length(Year.isLeap(year));
    }

    boolean dependsOnOrder() {
        return unordered && day != month;
    }

    boolean fitsNanosecondRange() {
        return year > 1677 && year < 2262;
    }

    /** In UTC, if the text has a zone. */
    LocalDateTime value(boolean dayFirst) {
        LocalDate date = unordered && dayFirst ? LocalDate.of(year, day, month) : LocalDate.of(year, month, day);
        return date.atTime(LocalTime.ofSecondOfDay(secondOfDay).withNano(nanos)).minusSeconds(offsetSeconds);
    }

    private void start(char[] chars, int from, int end) {
        text = chars;
        at = from;
        to = end;
        unordered = false;
        dotted = false;
        hasTime = false;
        hasZone = false;
        plain = true;
        secondOfDay = 0;
        nanos = 0;
        offsetSeconds = 0;
    }

    private void adopt(TemporalAccessor parsed) {
        year = parsed.get(ChronoField.YEAR);
        month = parsed.get(ChronoField.MONTH_OF_YEAR);
        day = parsed.get(ChronoField.DAY_OF_MONTH);
        hasTime = parsed.isSupported(ChronoField.SECOND_OF_DAY);
        secondOfDay = hasTime ? parsed.get(ChronoField.SECOND_OF_DAY) : 0;
        nanos = hasTime ? parsed.get(ChronoField.NANO_OF_SECOND) : 0;
        hasZone = parsed.isSupported(ChronoField.OFFSET_SECONDS);
        offsetSeconds = hasZone ? parsed.get(ChronoField.OFFSET_SECONDS) : 0;
        plain = false;
    }

    private boolean readDate() {
        int start = at;
        int first = number(1, 4);
        int digits = at - start;
        plain = false;
        if (digits == 0) {
            month = monthName();
            day = take(' ') ? number(1, 2) : -1;
            take(',');
            year = take(' ') ? number(4, 4) : -1;
            return month > 0 && day > 0 && year > 0;
        }
        if (at == to || digits == 3 || "-/. ".indexOf(text[at]) < 0) {
            return false;
        }
        char separator = text[at++];
        if (digits == 4) {
            year = first;
            month = number(1, 2);
            day = take(separator) ? number(1, 2) : -1;
            plain = separator == '-' && at - start == ISO_DATE_LENGTH;
            // With dots and single digits, as in 2024.1.2, it is more often a version.
            return separator != ' ' && day > 0 && (separator != '.' || at - start == ISO_DATE_LENGTH);
        }
        unordered = at < to && !Character.isLetter(text[at]);
        dotted = separator == '.';
        month = unordered ? first : monthName();
        day = unordered ? number(1, 2) : first;
        year = take(separator) ? number(4, 4) : -1;
        return year > 0 && !(unordered && separator == ' ');
    }

    private int monthName() {
        int start = at;
        while (at < to && at - start < ISO_DATE_LENGTH && Character.isLetter(text[at])) {
            at++;
        }
        String name = new String(text, start, at - start).toUpperCase(Locale.ROOT);
        for (Month candidate : Month.values()) {
            if (name.length() >= 3 && candidate.name().startsWith(name)) {
                return candidate.getValue();
            }
        }
        return -1;
    }

    private boolean readTime() {
        int start = at;
        int hour = number(1, 2);
        int minute = take(':') ? number(2, 2) : -1;
        int second = take(':') ? number(2, 2) : 0;
        plain &= at - start == "00:00:00".length();
        if (take('.')) {
            int digits = at;
            nanos = number(1, 9);
            for (int i = at - digits; i < 9 && nanos > 0; i++) {
                nanos *= 10;
            }
        }
        boolean afternoon = takeWord(" PM") || takeWord("PM");
        if (afternoon || takeWord(" AM") || takeWord("AM")) {
            hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (afternoon ? 12 : 0);
        }
        hasTime = true;
        secondOfDay = (hour * 60 + minute) * 60 + second;
        return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second < 60 && nanos >= 0;
    }

    private boolean readZone() {
        hasZone = at < to;
        if (!hasZone || take('Z') || takeWord("Z") || takeWord(" UTC") || takeWord(" GMT")) {
            return true;
        }
        plain &= !take(' ');
        int sign = take('-') ? -1 : take('+') ? 1 : 0;
        int hours = number(2, 2);
        int minutes = take(':') || at < to ? number(2, 2) : 0;
        offsetSeconds = sign * (hours * 60 + minutes) * 60;
        return sign != 0 && hours >= 0 && hours < MOST_OFFSET_HOURS && minutes >= 0 && minutes < 60;
    }

    private int number(int fewest, int most) {
        int start = at;
        int value = 0;
        while (at < to && at - start < most && text[at] >= '0' && text[at] <= '9') {
            value = value * 10 + text[at++] - '0';
        }
        return at - start < fewest ? -1 : value;
    }

    private boolean take(char character) {
        boolean found = at < to && text[at] == character;
        at += found ? 1 : 0;
        return found;
    }

    private boolean takeWord(String word) {
        boolean found = to - at >= word.length() && Words.is(word, text, at, at + word.length());
        if (found) {
            at += word.length();
            plain = false;
        }
        return found;
    }
}
