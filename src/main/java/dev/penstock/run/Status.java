package dev.penstock.run;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where a run or a step stands. Only a step is ever skipped or blocked. */
public enum Status {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    /** Nothing had changed. */
    SKIPPED,
    /** Something upstream failed. */
    BLOCKED;

    static Status of(String stored) {
        return valueOf(stored.toUpperCase(Locale.ROOT));
    }

    public boolean hasEnded() {
        return this != QUEUED && this != RUNNING;
    }

    /** Whether the step's table is up to date, so that what reads it may run. */
    public boolean isGood() {
        return this == SUCCEEDED || this == SKIPPED;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
