package dev.penstock.starlark.eval;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Code that is compiled when it is first needed. So code that never runs costs nothing, and compiling never nests. */
final class Deferred {
    private final Supplier<Code> compiler;

    /** Threads may race to compile; either result will do, and neither has fields. */
    private @Nullable Code code;

    Deferred(Supplier<Code> compiler) {
        this.compiler = compiler;
    }

    Code code() {
        Code compiled = code;
        if (compiled == null) {
            compiled = compiler.get();
            code = compiled;
        }
        return compiled;
    }
}
