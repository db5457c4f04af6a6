package dev.penstock.starlark.builtins;

import static dev.penstock.starlark.None.NONE;

import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Dict;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Tuple;
import dev.penstock.starlark.Values;
import java.util.List;
import java.util.Objects;

/** The methods of a dict. */
final class DictMethods {
    private DictMethods() {}

    static List<Builtin> all() {
        return List.of(
                Builtin.of("clear()", (thread, args) -> {
                    dict(args).clear();
                    return NONE;
                }),
                Builtin.of("get(key, default?)", (thread, args) -> {
                    Object value = dict(args).get(args.get(0));
                    return value == null ? args.get(1) : value;
                }),
                Builtin.of("items()", (thread, args) -> entries(dict(args), true)),
                Builtin.of(
                        "keys()", (thread, args) -> StarlarkList.of(dict(args).toArray())),
                Builtin.of("values()", (thread, args) -> entries(dict(args), false)),
                Builtin.of("pop(key, default?)", (thread, args) -> {
                    Object value = dict(args).remove(args.get(0));
                    if (value == null && !args.isGiven(1)) {
                        throw Indexing.missing(dict(args), args.get(0));
                    }
                    return value == null ? args.get(1) : value;
                }),
                Builtin.of("popitem()", (thread, args) -> {
                    if (dict(args).size() == 0) {
                        throw args.error("the dict is empty");
                    }
                    Object key = dict(args).firstKey();
                    return Tuple.of(key, Objects.requireNonNull(dict(args).remove(key)));
                }),
                Builtin.of("setdefault(key, default?)", (thread, args) -> {
                    dict(args).checkMutable();
                    Object value = dict(args).get(args.get(0));
                    if (value == null) {
                        dict(args).put(args.get(0), args.get(1));
                    }
                    return value == null ? args.get(1) : value;
                }),
                Builtin.of("update(pairs?, /, **entries)", (thread, args) -> {
                    update(dict(args), thread, args);
                    return NONE;
                }));
    }

    private static Dict dict(Arguments args) {
        return (Dict) args.receiver();
    }

    private static StarlarkList entries(Dict dict, boolean withKeys) {
        StarlarkThread.reserve((withKeys ? 60L : 4L) * dict.size());
        Object[] entries = new Object[dict.size()];
        for (int i = 0; i < entries.length; i++) {
            entries[i] = withKeys ? Tuple.of(dict.keyAt(i), dict.valueAt(i)) : dict.valueAt(i);
        }
        return StarlarkList.of(entries);
    }

    /** Adds a dict or pairs, and then keyword arguments. */
    static Dict update(Dict dict, StarlarkThread thread, Arguments args) {
        if (args.get(0) instanceof Dict other) {
            dict.putAll(other);
        } else if (args.has(0)) {
            thread.hold(dict);
            Values.forEach(thread, args.iterable(0), element -> {
                Object[] pair = Values.unpack(element, 2);
                dict.put(pair[0], pair[1]);
            });
            thread.release();
        }
        dict.putAll(args.dict(1));
        return dict;
    }
}
