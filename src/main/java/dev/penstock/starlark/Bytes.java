package dev.penstock.starlark;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Starlark's {@code bytes}. */
public final class Bytes implements Value.Sized, Value.Ordered {
    private final byte[] content;

    /** Takes over the array. */
    public Bytes(byte[] content) {
        this.content = content;
    }

    public static Bytes utf8(String text) {
        StarlarkThread.reserve(text.length());
        return new Bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    /** The array itself, which must not be changed. */
    public byte[] array() {
        return content;
    }

    @Override
    public int size() {
        return content.length;
    }

    @Override
    public String typeName() {
        return "bytes";
    }

    @Override
    public boolean truth() {
        return content.length > 0;
    }

    @Override
    public boolean isHashable() {
        return true;
    }

    @Override
    public long ownBytes() {
        return 32L + content.length;
    }

    @Override
    public int compareWith(Ordered sameClass) {
        return Arrays.compareUnsigned(content, ((Bytes) sameClass).content);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(content, bytes.content);
    }

    @Override
    public int hashCode() {
        StarlarkThread.work(content.length / 8);
        return Arrays.hashCode(content);
    }

    @Override
    public String repr() {
        return Printer.repr(this);
    }

    /** The content as UTF-8, with U+FFFD for each invalid byte. */
    @Override
    public String toString() {
        StarlarkThread.reserve(content.length);
        return new String(content, StandardCharsets.UTF_8);
    }
}
