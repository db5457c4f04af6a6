package dev.penstock.starlark.eval;

import dev.penstock.starlark.Operator;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.TextBuilder;
import dev.penstock.starlark.Value;
import dev.penstock.starlark.builtins.Operators;

/**
 * A long string that {@code +=} is adding to, so that building one in a loop takes linear time. It lives only in its
 * variable's slot: reading the variable gives a plain string.
 */
final class Concatenation implements Value {
    private static final int SHORTEST = 256;

    private String head;
    private TextBuilder tail = new TextBuilder();

    private Concatenation(String head) {
        this.head = head;
    }

    /** What a variable holds after {@code variable += addition}. */
    static Object inPlace(Object variable, Object addition, Operator add) {
        if (addition instanceof String text) {
            Concatenation growing = variable instanceof String start && start.length() >= SHORTEST
                    ? new Concatenation(start)
                    : variable instanceof Concatenation existing ? existing : null;
            if (growing != null) {
                growing.tail.append(text);
                return growing;
            }
        }
        return Operators.inPlace(valueOf(variable), addition, add);
    }

    static Object valueOf(Object variable) {
        return variable instanceof Concatenation growing ? growing.toString() : variable;
    }

    @Override
    public String typeName() {
        return "string";
    }

    @Override
    public long ownBytes() {
        return 100L + head.length() + tail.length();
    }

    /** Synchronized because several threads may read a library's variable. */
    @Override
    public synchronized String toString() {
        if (tail.length() > 0) {
            StarlarkThread.reserve((long) head.length() + tail.length());
            head = head.concat(tail.toString());
            tail = new TextBuilder();
        }
        return head;
    }
}
