package dev.penstock.starlark;

/** Starlark's {@code None}. */
public enum None implements Value {
    NONE;

    @Override
    public String typeName() {
        return "NoneType";
    }

    @Override
    public boolean truth() {
        return false;
    }

    @Override
    public boolean isHashable() {
        return true;
    }

    @Override
    public String toString() {
        return "None";
    }
}
