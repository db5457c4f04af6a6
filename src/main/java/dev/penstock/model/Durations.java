package dev.penstock.model;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them: {@code 30s}, {@code 5m}, {@code 2h}, {@code 1d}, or several together, {@code 1h30m}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,9})\\s*(ms|s|m|h|d|w)");
    private static final Map<String, Duration> UNITS = ImmutableMap.of(
            "w",
            Duration.ofDays(7),
            "d",
            Duration.ofDays(1),
            "h",
            Duration.ofHours(1),
            "m",
            Duration.ofMinutes(1),
            "s",
            Duration.ofSeconds(1),
            "ms",
            Duration.ofMillis(1));

    private Durations() {}

    public static Duration parse(String text) {
        Matcher part = PART.matcher(text.strip().toLowerCase(Locale.ROOT));
        Duration total = Duration.ZERO;
        int end = 0;
        while (part.find()) {
            total = total.plus(requireNonNull(UNITS.get(part.group(2))).multipliedBy(Long.parseLong(part.group(1))));
            end = part.end();
        }
        if (end == 0 || end < text.strip().length()) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST, text + " is not a duration. Write it like 30s, 5m, 2h or 1d.");
        }
        return total;
    }

    /** The duration in the largest unit that divides it. */
    public static String format(Duration duration) {
        return UNITS.entrySet().stream()
                .filter(unit -> duration.toMillis() % unit.getValue().toMillis() == 0)
                .map(unit -> duration.dividedBy(unit.getValue()) + unit.getKey())
                .findFirst()
                .orElseThrow();
    }
}
