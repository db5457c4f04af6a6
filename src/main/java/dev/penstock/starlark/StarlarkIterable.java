package dev.penstock.starlark;

/** A value that a {@code for} loop can walk. A host's may produce its elements lazily. */
public interface StarlarkIterable extends Value {
    Iteration iterate();
}
