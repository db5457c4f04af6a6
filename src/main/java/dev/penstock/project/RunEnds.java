package dev.penstock.project;

import java.time.Instant;
import java.util.Optional;

/** Implemented by the feature that knows runs, so that a table can be read as of one that did not load it. */
public interface RunEnds {
    /** When the project's run with this ID ended; nothing if there is no such run, or it has not. */
    Optional<Instant> endOf(String project, String runId);
}
