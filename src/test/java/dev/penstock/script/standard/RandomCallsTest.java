package dev.penstock.script.standard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Container;
import dev.penstock.starlark.Limits;
import dev.penstock.starlark.Operator;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.Sequence;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Value;
import dev.penstock.starlark.eval.Libraries;
import dev.penstock.starlark.eval.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RandomCallsTest {
    private static final String VALUES = """
            values = [
                None, True, 0, 1, -1, 12, 2027, 1 << 62, -(1 << 63), 1 << 200, 0.5, -1e300, float("nan"), float("inf"),
                decimal("1.50"), decimal("1e70000"), decimal("1e-70000"), "", " ", "a", "é😀", "\\x00", "%", "%Y%d%j", "%H %z", "%Y %Z",
                json.decode(r'"\\ud800"'), "(?P<n>a)|(", "(a)?", "\\\\9\\\\g<n>", "UTC", "ms", "week", "1e9d", "2027-01-01T00:00:00+18:00", "+99999-01-01",
                "http://h:99999999999/?a=%zz&=", "//[", "a:b", "?", "mailto:a?b", "<a b='1'><![CDATA[", "<a><b/>x</a>", 'a,"b\\n1', "[1, {}]", b"\\xff", [], [[]], [1, "a"],
                ("a",), set([1]), {}, {"a": None}, {1: [2]}, {"a": {"@": 1, "#text": []}}, [{"a": len}], len, range(3),
                time.date(1, 1, 1), time.time(9999, 12, 31, 23), time.week * 1500000, -time.nanosecond, re.search("(a)?", ""), re.compile("a"),
            ]
            """;

    private final Random random = new Random(5);
    private final List<Object> values = ((Sequence) Program.compile("values", VALUES, StandardModules.ALL.keySet())
                    .run(newThread(), Libraries.none())
                    .get("values"))
            .asList();
    private final Map<String, String> escapes = new TreeMap<>();

    @Test
    void anyArgumentsGiveAResultOrAScriptsError() {
        List<Object> owners = new ArrayList<>(new TreeMap<>(StandardModules.ALL).values());
        owners.addAll(values);
        for (Object owner : owners) {
            if (owner instanceof Value value && !(owner instanceof Container)) {
                for (String name : value.attributeNames()) {
                    if (value.attribute(name) instanceof Builtin function) {
                        Stream.generate(() -> function).limit(1000).forEach(this::call);
                    }
                }
            }
            if (owner instanceof Value.Operand operand) {
                for (Operator operator : Operator.values()) {
                    values.forEach(other -> attempt(
                            operator.symbol(),
                            List.of(operand, other),
                            thread -> String.valueOf(operand.binary(operator, other, random.nextBoolean()))));
                }
            }
        }

        assertThat(escapes).isEmpty();
    }

    private void call(Builtin function) {
        List<Object> positional = Stream.generate(this::any)
                .limit(random.nextInt(function.signature().positional() + 1))
                .toList();
        Map<String, Object> named = new HashMap<>();
        function.signature().parameters().stream()
                .skip(positional.size())
                .filter(parameter -> parameter.required() || random.nextInt(3) == 0)
                .forEach(parameter -> named.put(parameter.name(), any()));
        attempt(
                function.name(),
                List.of(positional, named),
                thread -> Printer.repr(thread.call(function, positional.toArray(), named)));
    }

    private void attempt(String name, List<?> arguments, Function<StarlarkThread, Object> action) {
        StarlarkThread thread = newThread();
        Throwable thrown = catchThrowable(() -> thread.run(() -> action.apply(thread)));
        if (thrown != null && !(thrown instanceof StarlarkException)) {
            escapes.putIfAbsent(name + " " + thrown.getClass(), arguments + " " + thrown.getMessage());
        }
    }

    private Object any() {
        return values.get(random.nextInt(values.size()));
    }

    private static StarlarkThread newThread() {
        return new StarlarkThread(Limits.DEFAULT, line -> {}, StandardModules.ALL);
    }
}
