package dev.penstock.model;

import java.util.Locale;

/** What a load does with the rows that are already stored. */
public enum Kind {
    TABLE,
    VIEW,
    APPEND,
    MERGE,
    PARTITION,
    SCD2;

    /** Whether a load builds on the stored rows, which only a full refresh may then discard. */
    public boolean keepsRows() {
        return this != TABLE && this != VIEW;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
