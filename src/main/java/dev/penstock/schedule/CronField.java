package dev.penstock.schedule;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One field of a cron expression: a list of values, ranges and steps. */
record CronField(String name, int lowest, int highest, List<String> names) {
    private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");
    private static final Pattern PART = Pattern.compile("(?:[*?]|(\\w+)(?:-(\\w+))?)(?:/(\\d{1,4}))?");

    static final CronField SECOND = new CronField("second", 0, 59, List.of());
    static final CronField MINUTE = new CronField("minute", 0, 59, List.of());
    static final CronField HOUR = new CronField("hour", 0, 23, List.of());
    static final CronField DAY = new CronField("day of the month", 1, 31, List.of());
    static final CronField MONTH = new CronField(
            "month",
            1,
            12,
            List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"));
    static final CronField UNIX_WEEKDAY = new CronField("day of the week", 0, 7, DAYS);
    static final CronField QUARTZ_WEEKDAY = new CronField("day of the week", 1, 7, DAYS);
    static final CronField YEAR = new CronField("year", 1970, 2199, List.of());

    /** A range such as 22-2 runs past the field's end. Throws {@link IllegalArgumentException} with words for the user. */
    NavigableSet<Integer> parse(String text) {
        NavigableSet<Integer> values = new TreeSet<>();
        int cycle = names.isEmpty() ? size() : names.size();
        for (String part : Splitter.on(',').split(text)) {
            Matcher match = PART.matcher(part);
            if (!match.matches()) {
                throw new IllegalArgumentException(
                        "the " + name + " \"" + part + "\" is not a value, a range or a step");
            }
            int step = match.group(3) == null ? 1 : Integer.parseInt(match.group(3));
            if (step < 1 || step > size()) {
                throw new IllegalArgumentException("a step in the " + name + " must be from 1 to " + size());
            }
            int first = match.group(1) == null ? lowest : value(match.group(1));
            boolean open = match.group(1) == null || match.group(3) != null;
            int last = match.group(2) != null ? value(match.group(2)) : open ? highest : first;
            for (int value = first; value <= (last < first ? last + cycle : last); value += step) {
                values.add(value > highest ? value - cycle : value);
            }
        }
        return values;
    }

    int value(String text) {
        Integer value = names.contains(text) ? Integer.valueOf(names.indexOf(text) + lowest) : Ints.tryParse(text);
        if (value == null || value < lowest || value > highest) {
            throw new IllegalArgumentException("the " + name + " must be from " + lowest + " to " + highest
                    + (names.isEmpty() ? "" : " or a name such as " + names.get(1)) + ", not " + text);
        }
        return value;
    }

    int size() {
        return highest - lowest + 1;
    }
}
