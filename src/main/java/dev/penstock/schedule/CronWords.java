package dev.penstock.schedule;

import java.time.Month;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A cron expression in plain words, made from the values that it picks and so true however it was spelled. */
final class CronWords {
    private static final int MOST_LISTED_TIMES = 6;
    private static final List<String> ORDINALS = List.of("first", "second", "third", "fourth", "fifth");

    private CronWords() {}

    static String describe(CronPattern pattern) {
        boolean listed = pattern.hours().size()
                        * pattern.minutes().size()
                        * pattern.seconds().size()
                <= MOST_LISTED_TIMES;
        List<String> parts = new ArrayList<>(List.of(listed ? times(pattern) : rate(pattern)));
        if (!pattern.days().words().isEmpty()) {
            parts.add(pattern.days().words());
        } else if (listed) {
            parts.add("every day");
        }
        if (pattern.months().size() < CronField.MONTH.size()) {
            parts.add("in " + list(pattern.months(), month -> name(Month.of(month))));
        }
        if (pattern.years().size() < CronField.YEAR.size()) {
            parts.add("in " + list(pattern.years(), String::valueOf));
        }
        String text = String.join(" ", parts);
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }

    /** Three or more values in a row become a range. */
    static String list(NavigableSet<Integer> values, IntFunction<String> name) {
        List<String> items = new ArrayList<>();
        for (Integer first = values.first(); first != null; ) {
            int last = first;
            while (values.contains(last + 1)) {
                last++;
            }
            boolean range = last - first > 1;
            items.add(range ? name.apply(first) + " to " + name.apply(last) : name.apply(first));
            first = values.higher(range ? last : first);
        }
        return and(items);
    }

    static String name(Enum<?> dayOrMonth) {
        return dayOrMonth.name().charAt(0) + dayOrMonth.name().substring(1).toLowerCase(Locale.ROOT);
    }

    static String ordinal(int place) {
        return place < 0 ? "last" : ORDINALS.get(place - 1);
    }

    private static String times(CronPattern pattern) {
        List<String> times = new ArrayList<>();
        for (int hour : pattern.hours()) {
            for (int minute : pattern.minutes()) {
                pattern.seconds()
                        .forEach(second -> times.add(twoDigits(hour) + ":" + twoDigits(minute)
                                + (second == 0 ? "" : ":" + twoDigits(second))));
            }
        }
        return "at " + and(times);
    }

    private static String rate(CronPattern pattern) {
        List<String> parts = new ArrayList<>();
        boolean onTheMinute = pattern.seconds().last() == 0;
        if (!onTheMinute) {
            parts.add(values(pattern.seconds(), CronField.SECOND));
        }
        boolean onTheHour = onTheMinute && pattern.minutes().last() == 0;
        if (!onTheHour && needsWords(parts, pattern.minutes(), CronField.MINUTE)) {
            parts.add(values(pattern.minutes(), CronField.MINUTE));
        }
        NavigableSet<Integer> hours = pattern.hours();
        if (!pattern.picksEveryHour() && hours.last() - hours.first() + 1 == hours.size()) {
            parts.add((onTheHour ? "every hour " : "") + "from " + twoDigits(hours.first()) + ":"
                    + twoDigits(pattern.minutes().first()) + " to " + twoDigits(hours.last()) + ":"
                    + twoDigits(pattern.minutes().last()));
        } else if (needsWords(parts, hours, CronField.HOUR)) {
            parts.add(values(hours, CronField.HOUR));
        }
        return String.join(", ", parts);
    }

    /** After "every 5 minutes", "every hour" says nothing. */
    private static boolean needsWords(List<String> parts, NavigableSet<Integer> values, CronField field) {
        return values.size() < field.size()
                || parts.isEmpty()
                || !parts.get(parts.size() - 1).startsWith("every");
    }

    private static String values(NavigableSet<Integer> values, CronField field) {
        int step = field.size() / values.size();
        boolean even = values.size() > 1
                && field.size() % values.size() == 0
                && IntStream.range(0, values.size()).allMatch(index -> values.contains(index * step));
        if (even) {
            return step == 1 ? "every " + field.name() : "every " + step + " " + field.name() + "s";
        }
        return "at " + field.name() + (values.size() == 1 ? " " : "s ") + list(values, String::valueOf);
    }

    private static String and(List<String> items) {
        int last = items.size() - 1;
        return last == 0 ? items.get(0) : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
    }

    private static String twoDigits(int value) {
        return (value < 10 ? "0" : "") + value;
    }
}
