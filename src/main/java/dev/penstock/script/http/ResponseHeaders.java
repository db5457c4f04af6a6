package dev.penstock.script.http;

import com.google.common.base.Ascii;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Dict;
import dev.penstock.starlark.Iteration;
import dev.penstock.starlark.StarlarkIterable;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.Struct;
import dev.penstock.starlark.Tuple;
import dev.penstock.starlark.Value;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A reply's headers: a dict to read, whose keys match in any case. */
record ResponseHeaders(Map<String, String> byLowerCase) implements Value.Keyed, Value.Sized, StarlarkIterable {
    private static final Struct METHODS = Struct.module(
            "headers",
            Builtin.of(
                    "get(name, default?)",
                    (thread, arguments) -> Objects.requireNonNullElse(
                            ((ResponseHeaders) arguments.receiver()).get(arguments.string(0)), arguments.get(1))),
            listing("keys()", Map.Entry::getKey),
            listing("values()", Map.Entry::getValue),
            listing("items()", header -> Tuple.of(header.getKey(), header.getValue())));

    private static Builtin listing(String declaration, Function<Map.Entry<String, String>, Object> element) {
        return Builtin.of(
                declaration,
                (thread, arguments) -> StarlarkList.of(((ResponseHeaders) arguments.receiver())
                        .byLowerCase.entrySet().stream().map(element).toArray()));
    }

    static long bytesOf(Map<String, String> headers) {
        return headers.values().stream()
                .mapToLong(value -> 150L + value.length())
                .sum();
    }

    @Override
    public @Nullable Object get(Object key) {
        return key instanceof String name ? byLowerCase.get(Ascii.toLowerCase(name)) : null;
    }

    @Override
    public int size() {
        return byLowerCase.size();
    }

    @Override
    public Iteration iterate() {
        return StarlarkList.copyOf(byLowerCase.keySet()).iterate();
    }

    @Override
    public @Nullable Object attribute(String name) {
        return METHODS.attribute(name) instanceof Builtin method ? method.bind(this) : null;
    }

    @Override
    public Collection<String> attributeNames() {
        return METHODS.attributeNames();
    }

    @Override
    public long ownBytes() {
        return bytesOf(byLowerCase);
    }

    @Override
    public String typeName() {
        return "headers";
    }

    @Override
    public String toString() {
        return Dict.copyOf(byLowerCase).toString();
    }
}
