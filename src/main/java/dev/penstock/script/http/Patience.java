package dev.penstock.script.http;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How long and how often a request is tried.
 *
 * @param timeout for one try, from connecting to the reply's last byte
 * @param backoff the wait before the first retry
 */
record Patience(Duration timeout, int retries, Duration backoff) {
    static final Patience DEFAULT = new Patience(Duration.ofSeconds(60), 4, Duration.ofMillis(500));

    private static final long LONGEST_BACKOFF_MILLIS = 60_000;

    /** Doubles each time, and varies a little so that runs that failed together do not return together. */
    Duration waitAfter(int failures) {
        double doubled = backoff.toMillis() * Math.pow(2, failures - 1);
        double capped = Math.min(doubled, Math.max(LONGEST_BACKOFF_MILLIS, backoff.toMillis()));
        return Duration.ofMillis(Math.round(capped * ThreadLocalRandom.current().nextDouble(1, 1.25)));
    }
}
