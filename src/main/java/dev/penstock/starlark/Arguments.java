package dev.penstock.starlark;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments, by their position in the {@link Builtin}'s declaration. A wrong type is an error that names the
 * function and the parameter. A reader with a fallback returns it for an argument that is left out or {@code None}.
 */
public final class Arguments {
    private final Signature signature;
    private final Object receiver;
    private final @Nullable Object[] values;

    Arguments(Signature signature, Object receiver, @Nullable Object[] values) {
        this.signature = signature;
        this.receiver = receiver;
        this.values = values;
    }

    /** The value that a method was called on. */
    public Object receiver() {
        return receiver;
    }

    /** Whether the call gave this argument, even as {@code None}. */
    public boolean isGiven(int position) {
        return position < values.length && values[position] != null;
    }

    /** Whether the call gave this argument as something other than {@code None}. */
    public boolean has(int position) {
        return get(position) != None.NONE;
    }

    /** The argument, or {@code None} if it was left out. */
    public Object get(int position) {
        Object value = position < values.length ? values[position] : null;
        return value == null ? None.NONE : value;
    }

    /** The argument as a Java type, which an error calls {@code wanted}. */
    public <T> T as(int position, Class<T> type, String wanted) {
        Object value = get(position);
        if (!type.isInstance(value)) {
            throw wrongType(position, wanted);
        }
        return type.cast(value);
    }

    public String string(int position) {
        return as(position, String.class, "string");
    }

    public String string(int position, String fallback) {
        return has(position) ? string(position) : fallback;
    }

    public long integer(int position) {
        if (get(position) instanceof BigInteger) {
            throw error(nameOf(position) + " is out of range");
        }
        return as(position, Long.class, "int");
    }

    public long integer(int position, long fallback) {
        return has(position) ? integer(position) : fallback;
    }

    /** An int, float or decimal. */
    public double number(int position) {
        return Numbers.toDouble(as(position, Number.class, "a number"));
    }

    public double number(int position, double fallback) {
        return has(position) ? number(position) : fallback;
    }

    public boolean bool(int position, boolean fallback) {
        return has(position) ? as(position, Boolean.class, "bool") : fallback;
    }

    /** A dict, which is also what {@code **keywords} is. */
    public Dict dict(int position) {
        return as(position, Dict.class, "dict");
    }

    /** A list or a tuple, which is also what {@code *rest} is. */
    public Sequence sequence(int position) {
        return as(position, Sequence.class, "list or tuple");
    }

    public StarlarkIterable iterable(int position) {
        return as(position, StarlarkIterable.class, "iterable");
    }

    public StarlarkCallable callable(int position) {
        return as(position, StarlarkCallable.class, "a function");
    }

    public StarlarkException wrongType(int position, String wanted) {
        return error("for " + nameOf(position) + ", got " + Values.typeName(get(position)) + ", want " + wanted);
    }

    /** An error that starts with the function's name. */
    public StarlarkException error(String problem) {
        return new StarlarkException(signature.function() + ": " + problem);
    }

    private String nameOf(int position) {
        return "parameter '" + signature.parameters().get(position).name() + "'";
    }
}
