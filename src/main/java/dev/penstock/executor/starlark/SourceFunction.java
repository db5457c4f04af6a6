package dev.penstock.executor.starlark;

import com.google.common.io.Files;
import dev.penstock.model.Model;
import dev.penstock.model.ProjectFiles;
import dev.penstock.spi.Problem;
import dev.penstock.spi.Suggestions;
import dev.penstock.starlark.eval.StarlarkFunction.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The function in {@code lib/} that a YAML model calls. */
record SourceFunction(String file, String name) {
    private static final String FOLDER = "lib/";

    /** The one in the file of the same name, or else in the only file under {@code lib/} that defines it. */
    static SourceFunction find(Model.Call call, ProjectFiles files) {
        String name = call.source().text();
        if (files.has(FOLDER + name + ".star")) {
            return new SourceFunction(FOLDER + name + ".star", name);
        }
        List<String> libraries = files.paths().stream()
                .filter(path -> path.startsWith(FOLDER) && path.endsWith(".star"))
                .toList();
        Pattern definition = Pattern.compile("(?m)^def[ \\t]+" + Pattern.quote(name) + "[ \\t]*\\(");
        List<String> defining = libraries.stream()
                .filter(path -> definition.matcher(files.text(path)).find())
                .toList();
        if (defining.size() > 1) {
            throw call.source()
                    .error(String.join(" and ", defining) + " each define " + name + ". Rename one, or move it to lib/"
                            + name + ".star.");
        } else if (defining.isEmpty()) {
            List<String> names =
                    libraries.stream().map(Files::getNameWithoutExtension).toList();
            throw call.source()
                    .error("No file in lib/ defines the function " + name + ". Write def " + name
                            + "(save, ...) in lib/" + name + ".star." + Suggestions.didYouMean(name, names));
        }
        return new SourceFunction(defining.get(0), name);
    }

    /** What is wrong with calling the function with {@code save} and the model's config. */
    List<Problem> check(Model.Call call, List<Parameter> parameters) {
        List<String> messages = new ArrayList<>();
        if (parameters.isEmpty() || parameters.get(0).name().startsWith("**")) {
            messages.add(name + " in " + file + " must take save as its first parameter.");
        } else {
            List<Parameter> rest = parameters.subList(1, parameters.size());
            List<String> names = rest.stream().map(Parameter::name).toList();
            boolean takesAny =
                    parameters.stream().anyMatch(parameter -> parameter.name().startsWith("**"));
            call.config().keySet().stream()
                    .filter(key -> !takesAny && !names.contains(key))
                    .forEach(key -> messages.add("config has " + key + ", but " + name + " in " + file
                            + " has no such parameter after save." + Suggestions.didYouMean(key, names)));
            rest.stream()
                    .filter(parameter -> parameter.required() && !call.config().containsKey(parameter.name()))
                    .forEach(parameter -> messages.add(
                            name + " in " + file + " needs " + parameter.name() + ". Add it under config."));
        }
        return messages.stream()
                .map(message -> Problem.at(call.source().location(), message))
                .toList();
    }
}
