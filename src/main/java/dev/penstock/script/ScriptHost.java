package dev.penstock.script;

import dev.penstock.engine.Session;
import dev.penstock.spi.Grant;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Relation;
import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Struct;
import java.util.Collection;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The step that a script runs in, as the modules see it. The executor provides it, from a package above this one. */
public interface ScriptHost {
    /** The host's key among a thread's globals. No script can spell it. */
    String KEY = "<host>";

    Session session();

    /** A project or run variable, a secret one too. */
    Optional<String> environment(String name);

    /** What {@code getvariable} gives. */
    Optional<String> variable(String name);

    /** The attributes of {@code incremental}. */
    Struct incremental();

    Grant connection(String name);

    Collection<Grant> connections();

    /** Checks a script's SQL and binds its names. */
    Relation bind(String sql);

    /** One value for all the steps of the run. */
    <T> T perRun(Class<T> key, Supplier<T> maker);

    /** The host of the script that is running on this Java thread. */
    static ScriptHost current() {
        return (ScriptHost) StarlarkThread.current().predeclared(KEY);
    }

    /** A function that acts on the calling step. */
    static Builtin function(String declaration, BiFunction<ScriptHost, Arguments, Object> body) {
        return Builtin.of(declaration, (thread, arguments) -> traced(() -> body.apply(current(), arguments)));
    }

    /** Gives a failure the script's stack trace. It stays the cause, and so keeps its code. */
    static <T> T traced(Supplier<T> action) {
        try {
            return action.get();
        } catch (PenstockException e) {
            throw new StarlarkException(e.getMessage(), e);
        }
    }
}
