package dev.penstock.starlark;

import java.util.function.Consumer;

/**
 * A function written in Java.
 *
 * @param receiver the value that a method is bound to; {@code None} for a function
 */
public record Builtin(Signature signature, Body body, Object receiver) implements StarlarkCallable {
    /** The Java side of a function. It returns a value, never null. */
    @FunctionalInterface
    public interface Body {
        Object call(StarlarkThread thread, Arguments arguments);
    }

    /**
     * Defines a function from a declaration such as {@code "http.get(url, params?, *, timeout?, **options)"}. A
     * question mark makes a parameter optional; those before {@code /} are positional only, and those after {@code *}
     * or {@code *rest} are named only. The body reads arguments by their position in the declaration.
     */
    public static Builtin of(String declaration, Body body) {
        return new Builtin(Signature.parse(declaration), body, None.NONE);
    }

    /** This as a method of a value, which the body gets from {@link Arguments#receiver}. */
    public Builtin bind(Object value) {
        return new Builtin(signature, body, value);
    }

    @Override
    public String name() {
        return signature.function();
    }

    @Override
    public Object call(StarlarkThread thread, Object[] arguments, String[] names) {
        return callOn(receiver, thread, arguments, names);
    }

    /** Calls this as a method of a value, without binding it first. */
    public Object callOn(Object value, StarlarkThread thread, Object[] arguments, String[] names) {
        thread.step();
        return body.call(thread, new Arguments(signature, value, signature.bind(arguments, names)));
    }

    @Override
    public String typeName() {
        return "builtin_function_or_method";
    }

    @Override
    public void forEachReference(Consumer<Object> visitor) {
        visitor.accept(receiver);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Builtin builtin && body == builtin.body && receiver == builtin.receiver;
    }

    @Override
    public int hashCode() {
        return name().hashCode();
    }

    @Override
    public String toString() {
        return receiver == None.NONE
                ? "<built-in function " + name() + ">"
                : "<built-in method " + name() + " of " + Values.typeName(receiver) + " value>";
    }
}
