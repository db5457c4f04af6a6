package dev.penstock.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * The readings of a wall clock that a cron expression picks. It knows nothing of zones.
 *
 * @param repeatsWithinHour whether the minutes are written as a rate, such as a star or a step, and not as times
 */
record CronPattern(
        NavigableSet<Integer> seconds,
        NavigableSet<Integer> minutes,
        NavigableSet<Integer> hours,
        CronDays days,
        NavigableSet<Integer> months,
        NavigableSet<Integer> years,
        boolean repeatsWithinHour) {
    private static final int LONGEST = 500;
    private static final int UNIX_FIELDS = 5;
    private static final Map<String, String> SHORTHANDS = Map.of(
            "@HOURLY", "0 * * * *",
            "@DAILY", "0 0 * * *",
            "@MIDNIGHT", "0 0 * * *",
            "@WEEKLY", "0 0 * * 0",
            "@MONTHLY", "0 0 1 * *",
            "@YEARLY", "0 0 1 1 *",
            "@ANNUALLY", "0 0 1 1 *");

    /** Five fields are Unix's, where Sunday is 0 or 7. Six or seven are Quartz's, where it is 1. */
    static CronPattern parse(String text) {
        String upper = Ascii.toUpperCase(text.strip());
        try {
            if (text.length() > LONGEST) {
                throw new IllegalArgumentException("it may have at most 500 characters");
            }
            return of(Splitter.onPattern("\\s").omitEmptyStrings().splitToList(SHORTHANDS.getOrDefault(upper, upper)));
        } catch (IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "\"" + Ascii.truncate(text, 80, "...") + "\" is not a cron expression: " + e.getMessage() + ".");
        }
    }

    private static CronPattern of(List<String> given) {
        if (given.size() < UNIX_FIELDS || given.size() > UNIX_FIELDS + 2) {
            throw new IllegalArgumentException(
                    "it needs five fields (minute, hour, day, month, day of the week), as in "
                            + "\"30 2 * * *\", or six with the second first");
        }
        boolean unix = given.size() == UNIX_FIELDS;
        List<String> fields = new ArrayList<>(given);
        if (unix) {
            fields.add(0, "0");
        }
        fields.add("*");
        return new CronPattern(
                CronField.SECOND.parse(fields.get(0)),
                CronField.MINUTE.parse(fields.get(1)),
                CronField.HOUR.parse(fields.get(2)),
                CronDays.parse(fields.get(3), fields.get(5), unix ? CronField.UNIX_WEEKDAY : CronField.QUARTZ_WEEKDAY),
                CronField.MONTH.parse(fields.get(4)),
                CronField.YEAR.parse(fields.get(6)),
                fields.get(1).contains("*") || fields.get(1).contains("/"));
    }

    boolean picksEveryHour() {
        return hours.size() == CronField.HOUR.size();
    }

    /** The first reading at or after the given one, which is a whole second. */
    Optional<LocalDateTime> firstFrom(LocalDateTime from) {
        LocalDate day = from.toLocalDate();
        LocalTime earliest = from.toLocalTime();
        while (day.getYear() <= requireNonNull(years.last())) {
            if (!years.contains(day.getYear()) || !months.contains(day.getMonthValue())) {
                day = day.withDayOfMonth(day.lengthOfMonth());
            } else if (days.picks().test(day)) {
                Optional<LocalDateTime> found = firstTime(earliest).map(day::atTime);
                if (found.isPresent()) {
                    return found;
                }
            }
            day = day.plusDays(1);
            earliest = LocalTime.MIDNIGHT;
        }
        return Optional.empty();
    }

    private Optional<LocalTime> firstTime(LocalTime from) {
        for (int hour : hours.tailSet(from.getHour())) {
            boolean sameHour = hour == from.getHour();
            for (int minute : minutes.tailSet(sameHour ? from.getMinute() : 0)) {
                Integer second = seconds.ceiling(sameHour && minute == from.getMinute() ? from.getSecond() : 0);
                if (second != null) {
                    return Optional.of(LocalTime.of(hour, minute, second));
                }
            }
        }
        return Optional.empty();
    }
}
