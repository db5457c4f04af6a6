package dev.penstock.starlark.syntax;

/** Where a name's value is found. The resolver fills it in. */
public final class Binding {
    public enum Kind {
        LOCAL,
        GLOBAL,
        /** One of the host's globals. */
        PREDECLARED,
        /** One of the language's own, such as {@code len}. */
        UNIVERSAL
    }

    Kind kind = Kind.LOCAL;
    int hops;
    int slot;
    boolean accumulates;

    public Kind kind() {
        return kind;
    }

    /** How many scopes outwards the variable is. */
    public int hops() {
        return hops;
    }

    /** The variable's position in its scope's frame. */
    public int slot() {
        return slot;
    }

    /** Whether any {@code +=} has this variable on its left. */
    public boolean accumulates() {
        return accumulates;
    }
}
