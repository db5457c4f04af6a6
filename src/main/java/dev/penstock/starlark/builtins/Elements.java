package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Bytes;
import dev.penstock.starlark.Iteration;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.StarlarkIterable;
import dev.penstock.starlark.Value;
import dev.penstock.starlark.Values;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code elems()} gives: the characters of a string, or the numbers in a bytes. */
record Elements(Object whole) implements StarlarkIterable, Value.Sized {
    static final Builtin METHOD = Builtin.of("elems()", (thread, args) -> new Elements(args.receiver()));

    @Override
    public Iteration iterate() {
        return new Iteration() {
            private int offset;

            @Override
            public @Nullable Object next() {
                if (whole instanceof String text && offset < text.length()) {
                    int codePoint = text.codePointAt(offset);
                    offset += Character.charCount(codePoint);
                    return CodePoints.single(codePoint);
                }
                return whole instanceof Bytes bytes && offset < bytes.size() ? bytes.array()[offset++] & 0xFFL : null;
            }

            @Override
            protected void forEachReference(Consumer<Object> visitor) {
                visitor.accept(whole);
            }
        };
    }

    @Override
    public int size() {
        return (int) Indexing.length(whole);
    }

    @Override
    public String typeName() {
        return Values.typeName(whole) + ".elems";
    }

    @Override
    public void forEachReference(Consumer<Object> visitor) {
        visitor.accept(whole);
    }

    @Override
    public String toString() {
        return Printer.repr(whole) + ".elems()";
    }
}
