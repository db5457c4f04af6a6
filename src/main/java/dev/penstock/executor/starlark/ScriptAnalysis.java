package dev.penstock.executor.starlark;

import dev.penstock.engine.ParsedQuery;
import dev.penstock.engine.Reference;
import dev.penstock.engine.Session;
import dev.penstock.load.Analysis;
import dev.penstock.model.Model;
import dev.penstock.model.ProjectFiles;
import dev.penstock.spi.InvalidProjectException;
import dev.penstock.spi.Json;
import dev.penstock.spi.Location;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Problem;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.eval.Program;
import dev.penstock.starlark.eval.StarlarkFunction;
import dev.penstock.starlark.syntax.SyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Reads one model and every library that it loads, without running any of them, and finds all that is wrong. */
final class ScriptAnalysis {
    private static final int DEEPEST_LOAD = 100;

    private final ProjectFiles files;
    private final Session planner;
    private final List<Problem> problems = new ArrayList<>();
    private final List<Reference> references = new ArrayList<>();
    private final Map<String, Optional<Program>> libraries = new TreeMap<>();
    private final List<String> loading = new ArrayList<>();

    private ScriptAnalysis(ProjectFiles files, Session planner) {
        this.files = files;
        this.planner = planner;
    }

    static Analysis of(Model model, ProjectFiles files, Session planner) {
        ScriptAnalysis analysis = new ScriptAnalysis(files, planner);
        StringBuilder definition = new StringBuilder();
        if (model.body() instanceof Model.Script script) {
            analysis.read(model.file(), () -> Programs.model(model.file(), script.source()));
            definition.append(script.source());
        } else if (model.body() instanceof Model.Call call) {
            analysis.read(call);
            definition.append(call.source().text()).append(Json.MAPPER.writeValueAsString(call.config()));
        }
        InvalidProjectException.throwIfAny(analysis.problems);
        analysis.libraries.keySet().forEach(path -> definition.append("\n# " + path + " " + files.digest(path)));
        return new Analysis(definition.toString(), analysis.references, Optional.empty(), false);
    }

    private void read(Model.Call call) {
        SourceFunction function = SourceFunction.find(call, files);
        library(function.file()).ifPresent(program -> {
            List<StarlarkFunction.Parameter> parameters = program.functions().get(function.name());
            if (parameters == null) {
                throw call.source().error(function.file() + " has no def " + function.name() + "(save, ...).");
            }
            problems.addAll(function.check(call, parameters));
        });
    }

    private Optional<Program> library(String path) {
        Optional<Program> program = libraries.get(path);
        if (program == null) {
            loading.add(path);
            program = read(path, () -> Programs.library(files, path));
            loading.remove(loading.size() - 1);
            libraries.put(path, program);
        }
        return program;
    }

    private Optional<Program> read(String file, Supplier<Program> compiler) {
        try {
            Program program = compiler.get();
            program.loads().forEach(load -> readLoad(file, load));
            program.literalArguments("query").forEach(sql -> readQuery(file, sql));
            return Optional.of(program);
        } catch (SyntaxException e) {
            e.problems()
                    .forEach(problem -> problems.add(new Problem(
                            problem.file(),
                            problem.line(),
                            problem.column(),
                            problem.message().matches("undefined name save\\b.*")
                                    ? "save is not visible in a library. Take it as a parameter: def fetch(save, ...)"
                                    : problem.message())));
        } catch (PenstockException e) {
            problems.add(Problem.of(e, Location.startOf(file)));
        }
        return Optional.empty();
    }

    private void readLoad(String file, Program.Literal module) {
        try {
            String path = Programs.libraryPath(files, module.value());
            if (loading.contains(path)) {
                throw new StarlarkException("libraries load each other in a cycle: "
                        + String.join(" -> ", loading.subList(loading.indexOf(path), loading.size())) + " -> " + path);
            } else if (loading.size() == DEEPEST_LOAD) {
                throw new StarlarkException("libraries load each other more than " + DEEPEST_LOAD + " deep");
            }
            library(path);
        } catch (StarlarkException e) {
            problems.add(new Problem(file, module.line(), module.column(), String.valueOf(e.getMessage())));
        }
    }

    private void readQuery(String file, Program.Literal sql) {
        String line = files.text(file).lines().skip(sql.line() - 1L).findFirst().orElse("");
        boolean tripleQuoted = line.matches("(?s).{" + (sql.column() - 1) + "}r?(\"\"\"|''').*");
        Location start = new Location(file, sql.line(), sql.column() + (tripleQuoted ? 3 : 1));
        try {
            references.addAll(ParsedQuery.parse(planner, sql.value(), start).references());
        } catch (PenstockException e) {
            problems.add(Problem.of(e, start));
        }
    }
}
