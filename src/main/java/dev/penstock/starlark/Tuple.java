package dev.penstock.starlark;

/** Starlark's {@code tuple}. */
public final class Tuple extends Sequence {
    /** The hash, or 0 until it is known. Threads that race to set it write the same value. */
    int hash;

    private Tuple(Object[] elements) {
        super(elements);
    }

    /** A tuple that takes over the array. */
    public static Tuple of(Object... elements) {
        return new Tuple(elements);
    }

    @Override
    public Tuple withElements(Object[] replacement) {
        return new Tuple(replacement);
    }

    @Override
    public String typeName() {
        return "tuple";
    }

    @Override
    public boolean isHashable() {
        return true;
    }
}
