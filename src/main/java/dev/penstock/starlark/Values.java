package dev.penstock.starlark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Consumer;

/** What can be asked of any value. See also {@link Comparisons}, {@link Printer} and {@link Numbers}. */
public final class Values {
    private Values() {}

    public static String typeName(Object value) {
        if (value instanceof Value known) {
            return known.typeName();
        } else if (value instanceof String) {
            return "string";
        } else if (value instanceof Boolean) {
            return "bool";
        } else if (Numbers.isInteger(value)) {
            return "int";
        } else if (value instanceof Double) {
            return "float";
        } else if (value instanceof BigDecimal) {
            return "decimal";
        }
        throw new IllegalArgumentException("Not a Starlark value: " + value.getClass());
    }

    public static boolean truth(Object value) {
        return value instanceof Boolean bool ? bool : truthOfOther(value);
    }

    private static boolean truthOfOther(Object value) {
        if (value instanceof Long number) {
            return number != 0;
        } else if (value instanceof String text) {
            return !text.isEmpty();
        } else if (value instanceof Container container) {
            return container.truth();
        } else if (value instanceof Double number) {
            return number != 0;
        } else if (value instanceof BigDecimal number) {
            return number.signum() != 0;
        }
        return value != None.NONE && (value instanceof BigInteger || ((Value) value).truth());
    }

    public static StarlarkCallable callable(Object value) {
        if (value instanceof StarlarkCallable function) {
            return function;
        }
        throw new StarlarkException("a value of type " + typeName(value) + " is not callable");
    }

    public static StarlarkIterable iterable(Object value) {
        if (value instanceof Container container) {
            return container;
        } else if (value instanceof StarlarkIterable iterable) {
            return iterable;
        }
        throw new StarlarkException("a value of type " + typeName(value) + " is not iterable"
                + (value instanceof String || value instanceof Bytes ? ". Use .elems() for its elements" : ""));
    }

    /** Passes on each element of an iterable, counting a step for each. */
    public static void forEach(StarlarkThread thread, Object iterable, Consumer<Object> action) {
        try (Iteration iteration = iterable(iterable).iterate()) {
            for (Object element = iteration.next(); element != null; element = iteration.next()) {
                thread.step();
                action.accept(element);
            }
        }
    }

    /** The elements of an iterable in a new array, within the memory limit. */
    public static Object[] toArray(StarlarkThread thread, Object iterable) {
        if (iterable instanceof Container container) {
            return container.toArray();
        }
        StarlarkList list = new StarlarkList();
        thread.hold(list);
        try {
            forEach(thread, iterable, list::add);
            return list.toArray();
        } finally {
            thread.release();
        }
    }

    /** Makes a value and all that it holds unchangeable, and so safe to share between threads. */
    public static void freeze(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        ArrayDeque<Object> pending = new ArrayDeque<>();
        Consumer<Object> visitor = value -> {
            if (value instanceof Container container) {
                if (!container.isFrozen()) {
                    container.freeze();
                    pending.add(container);
                }
            } else if ((value instanceof Value || value instanceof Layout) && seen.add(value)) {
                pending.add(value);
            }
        };
        visitor.accept(root);
        for (Object next = pending.poll(); next != null; next = pending.pollLast()) {
            if (next instanceof Layout layout) {
                layout.forEachKey(visitor);
            } else {
                ((Value) next).forEachReference(visitor);
            }
        }
    }
}
