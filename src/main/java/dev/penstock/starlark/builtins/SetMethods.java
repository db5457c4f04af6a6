package dev.penstock.starlark.builtins;

import static dev.penstock.starlark.None.NONE;

import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Operator;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.StarlarkSet;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Values;
import java.util.Arrays;
import java.util.List;

/** The methods of a set. */
final class SetMethods {
    private SetMethods() {}

    static List<Builtin> all() {
        return List.of(
                Builtin.of("add(x, /)", (thread, args) -> {
                    set(args).add(args.get(0));
                    return NONE;
                }),
                Builtin.of("clear()", (thread, args) -> {
                    set(args).clear();
                    return NONE;
                }),
                Builtin.of("discard(x, /)", (thread, args) -> {
                    set(args).remove(args.get(0));
                    return NONE;
                }),
                Builtin.of("remove(x, /)", (thread, args) -> {
                    if (!set(args).remove(args.get(0))) {
                        throw args.error(Printer.brief(args.get(0)) + " not found in set");
                    }
                    return NONE;
                }),
                Builtin.of("pop()", (thread, args) -> {
                    if (set(args).size() == 0) {
                        throw args.error("the set is empty");
                    }
                    Object first = set(args).firstKey();
                    set(args).remove(first);
                    return first;
                }),
                Builtin.of(
                        "isdisjoint(other, /)",
                        (thread, args) -> Arrays.stream(
                                        toSet(thread, args.get(0)).toArray())
                                .noneMatch(set(args)::contains)),
                Builtin.of(
                        "issubset(other, /)",
                        (thread, args) -> toSet(thread, args.get(0)).containsAll(set(args))),
                Builtin.of("issuperset(other, /)", (thread, args) -> set(args).containsAll(toSet(thread, args.get(0)))),
                combining("union(*others)", Operator.OR),
                combining("update(*others)", Operator.OR),
                combining("intersection(*others)", Operator.AND),
                combining("intersection_update(*others)", Operator.AND),
                combining("difference(*others)", Operator.SUBTRACT),
                combining("difference_update(*others)", Operator.SUBTRACT),
                combining("symmetric_difference(other, /)", Operator.XOR),
                combining("symmetric_difference_update(other, /)", Operator.XOR));
    }

    private static StarlarkSet set(Arguments args) {
        return (StarlarkSet) args.receiver();
    }

    private static Builtin combining(String declaration, Operator operator) {
        boolean inPlace = declaration.contains("update");
        return Builtin.of(declaration, (thread, args) -> {
            StarlarkSet result = inPlace ? set(args) : StarlarkSet.of(set(args).toArray());
            result.checkMutable();
            for (Object other : operator == Operator.XOR
                    ? List.of(args.get(0))
                    : args.sequence(0).asList()) {
                result.update(operator, toSet(thread, other));
            }
            return inPlace ? NONE : result;
        });
    }

    private static StarlarkSet toSet(StarlarkThread thread, Object iterable) {
        return iterable instanceof StarlarkSet set ? set : collect(thread, iterable);
    }

    static StarlarkSet collect(StarlarkThread thread, Object iterable) {
        StarlarkSet set = new StarlarkSet();
        thread.hold(set);
        Values.forEach(thread, iterable, set::add);
        thread.release();
        return set;
    }
}
