package dev.penstock.starlark.eval;

import dev.penstock.starlark.StarlarkThread;
import org.jspecify.annotations.Nullable;

/** The base of each generated class: some statements, or an expression. */
abstract class Code {
    /** How statements end when they belong to a loop in another class. */
    enum Signal {
        BREAK,
        CONTINUE
    }

    /** An expression gives its value. Statements give a returned value, a {@link Signal}, or null if they ran out. */
    abstract @Nullable Object run(StarlarkThread thread, @Nullable Object[] frame);
}
