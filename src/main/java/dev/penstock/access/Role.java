package dev.penstock.access;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What somebody may do in a project. Each role includes those before it. */
public enum Role {
    /** Sees models, runs and logs, and queries tables. */
    VIEWER,
    /** Starts, cancels and retries runs, and pauses schedules. */
    OPERATOR,
    /** Deploys, sets variables and schedules, writes tables and queries connections. */
    EDITOR,
    /** Manages the project's members and shares. On all projects, manages the server. */
    ADMIN;

    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
