package dev.penstock.starlark;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.penstock.starlark.eval.Libraries;
import dev.penstock.starlark.eval.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;

/** Runs scripts for tests. */
final class Scripts {
    /** Scripts that check the language with {@code eq} and {@code fails}. */
    static final List<String> EXAMPLES = List.of("numbers", "strings", "collections", "functions");

    private Scripts() {}

    static String example(String name) throws IOException {
        return new ClassPathResource("starlark/" + name + ".star").getContentAsString(StandardCharsets.UTF_8);
    }

    static StarlarkThread thread(Limits limits, Map<String, ?> host) {
        return new StarlarkThread(limits, line -> {}, host);
    }

    static Map<String, Object> run(String source, Limits limits, Map<String, ?> host) {
        return Program.compile("test.star", source, host.keySet()).run(thread(limits, host), Libraries.none());
    }

    /** The {@code repr} of the global {@code result}. */
    static String result(String source) {
        return Printer.repr(run(source, Limits.DEFAULT, Map.of()).get("result"));
    }

    static StarlarkException failure(String source, Limits limits) {
        return catchThrowableOfType(StarlarkException.class, () -> run(source, limits, Map.of()));
    }
}
