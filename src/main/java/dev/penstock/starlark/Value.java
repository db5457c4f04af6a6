package dev.penstock.starlark;

import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A value that is not a plain Java string, boolean or number. A host's value is compared with {@code equals}, and
 * {@code str()} of it is {@code toString()}. If a library can keep it in a global, it must be safe to read from several
 * threads.
 */
public interface Value {
    /** What {@code type()} returns. */
    String typeName();

    default boolean truth() {
        return true;
    }

    default String repr() {
        return toString();
    }

    /** Whether this may be a dict key, by {@code equals} and {@code hashCode}. */
    default boolean isHashable() {
        return false;
    }

    /** The field or method {@code this.name}, or null if there is none. */
    default @Nullable Object attribute(String name) {
        return null;
    }

    /** The names for {@code dir()} and for spelling suggestions. */
    default Collection<String> attributeNames() {
        return List.of();
    }

    /** Passes on each value that this one holds, so that it is frozen with this one and counts as live memory. */
    default void forEachReference(Consumer<Object> visitor) {}

    /** Roughly the memory that this holds, apart from the values given to {@link #forEachReference}. */
    default long ownBytes() {
        return 32;
    }

    /** Takes part in arithmetic. Each method returns null for an operation that it does not have. */
    interface Operand extends Value {
        /** {@code this operator other}, or {@code other operator this} if {@code reversed}. */
        @Nullable
        Object binary(Operator operator, Object other, boolean reversed);

        default @Nullable Object negate() {
            return null;
        }
    }

    /** Has an order among values of its own class. */
    interface Ordered extends Value {
        int compareWith(Ordered sameClass);
    }

    /** Answers {@code this[key]} and {@code key in this}. */
    interface Keyed extends Value {
        /** The value for a key, or null if there is none. */
        @Nullable
        Object get(Object key);
    }

    /** Answers {@code len()}. */
    interface Sized extends Value {
        int size();
    }
}
