package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Iteration;
import dev.penstock.starlark.StarlarkIterable;
import dev.penstock.starlark.Tuple;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The numbered elements of an iterable, made one at a time. */
record Enumeration(StarlarkIterable source, long start) implements StarlarkIterable {
    @Override
    public Iteration iterate() {
        Iteration elements = source.iterate();
        return new Iteration() {
            private long count;

            @Override
            public @Nullable Object next() {
                Object element = elements.next();
                return element == null ? null : Tuple.of(LongArithmetic.add(start, count++), element);
            }

            @Override
            public void close() {
                elements.close();
            }

            @Override
            protected void forEachReference(Consumer<Object> visitor) {
                visitor.accept(elements);
            }
        };
    }

    @Override
    public String typeName() {
        return "enumerate";
    }

    @Override
    public void forEachReference(Consumer<Object> visitor) {
        visitor.accept(source);
    }

    @Override
    public String toString() {
        return "<enumerate>";
    }
}
