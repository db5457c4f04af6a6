package dev.penstock.starlark;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One walk over an iterable. It is closed when the walk ends for any reason, possibly more than once. */
public abstract class Iteration implements AutoCloseable {
    /** The next element, or null at the end. */
    public abstract @Nullable Object next();

    @Override
    public void close() {}

    /** Passes on the values that this walk keeps alive, so that they count as live memory. */
    protected void forEachReference(Consumer<Object> visitor) {}
}
