package dev.penstock.bench;

import dev.penstock.starlark.Limits;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.eval.Libraries;
import dev.penstock.starlark.eval.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Times the programs in {@code bench/starlark}, or in the folder given. Each gets a line of its name, its best time in
 * seconds and the line that it printed, separated by tabs. {@code bench/starlark/cpython.py} prints the same for CPython.
 */
public final class StarlarkPrograms {
    private static final int ROUNDS = 8;

    private StarlarkPrograms() {}

    public static void main(String[] arguments) throws IOException {
        List<Path> files;
        try (Stream<Path> listing = Files.list(Path.of(arguments.length > 0 ? arguments[0] : "bench/starlark"))) {
            files = listing.filter(file -> file.toString().endsWith(".star")).toList();
        }
        Map<String, Program> programs = new TreeMap<>();
        for (Path file : files) {
            String name = file.getFileName().toString().replace(".star", "");
            programs.put(name, Program.compile(name, Files.readString(file), Set.of()));
        }
        // The programs take turns, so that the JVM tunes its code for all of them, as it would in a server.
        Map<String, Long> best = new TreeMap<>();
        Map<String, String> outputs = new TreeMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            programs.forEach((name, program) -> {
                long start = System.nanoTime();
                program.run(
                        new StarlarkThread(Limits.DEFAULT, line -> outputs.put(name, line), Map.of()),
                        Libraries.none());
                best.merge(name, System.nanoTime() - start, Math::min);
            });
        }
        best.forEach(
                (name, time) -> System.out.printf(Locale.ROOT, "%s\t%.4f\t%s%n", name, time / 1e9, outputs.get(name)));
    }
}
