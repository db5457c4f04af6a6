package dev.penstock.starlark.builtins;

import static dev.penstock.starlark.None.NONE;

import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.Values;
import java.util.List;

/** The methods of a list. */
final class ListMethods {
    private ListMethods() {}

    static List<Builtin> all() {
        return List.of(
                Builtin.of("append(x, /)", (thread, args) -> {
                    list(args).add(args.get(0));
                    return NONE;
                }),
                Builtin.of("clear()", (thread, args) -> {
                    list(args).clear();
                    return NONE;
                }),
                Builtin.of("extend(iterable, /)", (thread, args) -> {
                    list(args).addAll(Values.toArray(thread, args.iterable(0)));
                    return NONE;
                }),
                Builtin.of("index(x, start?, end?, /)", (thread, args) -> (long) find(args)),
                Builtin.of("insert(index, x, /)", (thread, args) -> {
                    if (!args.has(0)) {
                        throw args.wrongType(0, "int");
                    }
                    list(args).insert(Indexing.bound(args.get(0), list(args).size(), 0), args.get(1));
                    return NONE;
                }),
                Builtin.of("pop(index?, /)", (thread, args) -> {
                    StarlarkList list = list(args);
                    return list.remove((int) Indexing.position(args.integer(0, -1), list.size(), list));
                }),
                Builtin.of("remove(x, /)", (thread, args) -> {
                    list(args).checkMutable();
                    list(args).remove(find(args));
                    return NONE;
                }));
    }

    private static StarlarkList list(Arguments args) {
        return (StarlarkList) args.receiver();
    }

    private static int find(Arguments args) {
        int size = list(args).size();
        int position = list(args)
                .indexOf(args.get(0), Indexing.bound(args.get(1), size, 0), Indexing.bound(args.get(2), size, size));
        if (position < 0) {
            throw args.error(Printer.brief(args.get(0)) + " not found in list");
        }
        return position;
    }
}
