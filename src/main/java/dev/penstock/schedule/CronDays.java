package dev.penstock.schedule;

import static java.util.stream.Collectors.toCollection;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.TemporalAdjusters;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The days that a cron expression's two day fields pick, with Quartz's {@code L}, {@code W} and {@code #}.
 *
 * @param words empty for every day
 */
record CronDays(Predicate<LocalDate> picks, String words) {
    private static final CronDays ALL = new CronDays(day -> true, "");
    private static final Pattern LAST = Pattern.compile("L(?:-([12]?\\d|30))?");
    private static final Pattern NTH = Pattern.compile("(\\w+)#([1-5])");

    static CronDays parse(String ofMonth, String ofWeek, CronField weekday) {
        CronDays dates = ofMonth(ofMonth);
        CronDays weekdays = ofWeek(ofWeek, weekday);
        // As in Unix cron: two lists of days add up, and a field that starts with a star only narrows the other.
        boolean either = !isOpen(ofMonth) && !isOpen(ofWeek);
        if (dates == ALL || weekdays == ALL) {
            return either ? ALL : dates == ALL ? weekdays : dates;
        }
        return either
                ? new CronDays(dates.picks.or(weekdays.picks), dates.words + " and " + weekdays.words)
                : new CronDays(dates.picks.and(weekdays.picks), dates.words + ", only " + weekdays.words);
    }

    private static boolean isOpen(String field) {
        return field.startsWith("*") || field.equals("?");
    }

    private static CronDays ofMonth(String field) {
        Matcher last = LAST.matcher(field);
        if (last.matches()) {
            int before = last.group(1) == null ? 0 : Integer.parseInt(last.group(1));
            return new CronDays(
                    day -> day.getDayOfMonth() == day.lengthOfMonth() - before,
                    (before == 0 ? "on" : before == 1 ? "1 day before" : before + " days before")
                            + " the last day of the month");
        }
        if (field.equals("LW")) {
            return new CronDays(day -> isNearestWeekday(day, day.lengthOfMonth()), "on the last weekday of the month");
        }
        if (field.endsWith("W")) {
            int date = CronField.DAY.value(field.substring(0, field.length() - 1));
            return new CronDays(
                    day -> isNearestWeekday(day, date), "on the weekday nearest day " + date + " of the month");
        }
        NavigableSet<Integer> dates = CronField.DAY.parse(field);
        return dates.size() == CronField.DAY.size()
                ? ALL
                : new CronDays(
                        day -> dates.contains(day.getDayOfMonth()),
                        (dates.size() == 1 ? "on day " : "on days ") + CronWords.list(dates, String::valueOf)
                                + " of the month");
    }

    private static CronDays ofWeek(String text, CronField field) {
        Matcher nth = NTH.matcher(text);
        boolean last = text.length() > 1 && text.endsWith("L");
        if (nth.matches() || last) {
            DayOfWeek weekday = weekday(field, field.value(last ? text.substring(0, text.length() - 1) : nth.group(1)));
            int place = last ? -1 : Integer.parseInt(nth.group(2));
            return new CronDays(
                    day -> day.equals(day.with(TemporalAdjusters.dayOfWeekInMonth(place, weekday))),
                    "on the " + CronWords.ordinal(place) + " " + CronWords.name(weekday) + " of the month");
        }
        NavigableSet<Integer> weekdays = field.parse(text.equals("L") ? "SAT" : text).stream()
                .map(value -> weekday(field, value).getValue())
                .collect(toCollection(TreeSet::new));
        return weekdays.size() == DayOfWeek.values().length
                ? ALL
                : new CronDays(
                        day -> weekdays.contains(day.getDayOfWeek().getValue()),
                        "on " + CronWords.list(weekdays, value -> CronWords.name(DayOfWeek.of(value))));
    }

    private static DayOfWeek weekday(CronField field, int value) {
        return DayOfWeek.SUNDAY.plus(value - field.lowest());
    }

    /** The nearest weekday never leaves the month. */
    private static boolean isNearestWeekday(LocalDate day, int date) {
        if (date > day.lengthOfMonth()) {
            return false;
        }
        int shift = switch (day.withDayOfMonth(date).getDayOfWeek()) {
            case SATURDAY -> date == 1 ? 2 : -1;
            case SUNDAY -> date == day.lengthOfMonth() ? -2 : 1;
            default -> 0;
        };
        return day.getDayOfMonth() == date + shift;
    }
}
