package dev.penstock.alert;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One message, whichever way it is sent. Its text comes from what runs have stored, and so has been redacted.
 *
 * @param event absent from a test
 */
public record Alert(
        @Nullable Event event, String project, @Nullable String run, List<String> models, String title, String detail) {
    private static final int MOST_NAMED = 5;

    static String names(List<String> models) {
        String named = models.stream().limit(MOST_NAMED).collect(joining(", "));
        return models.size() <= MOST_NAMED ? named : named + " and " + (models.size() - MOST_NAMED) + " more";
    }

    /** The page to open, below the server's address. */
    String path() {
        return run == null ? "/projects/" + project : "/runs/" + run;
    }
}
