package dev.penstock.web;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The server's environment variables, exactly as they were given. Read secrets here: Spring's {@code @Value} would take
 * a dollar or a hash before a brace for an expression.
 */
public final class ServerEnvironment {
    private final Map<String, String> variables;

    /** A blank variable counts as unset, since templates of containers' environments produce those. */
    public ServerEnvironment(Map<String, String> variables) {
        this.variables = Map.copyOf(Maps.filterValues(variables, value -> !value.isBlank()));
    }

    public Map<String, String> variables() {
        return variables;
    }

    public Optional<String> find(String name) {
        return Optional.ofNullable(variables.get(name));
    }

    /** The variable's value, or the content of the file that the variable {@code NAME_FILE} names. */
    public Optional<String> secret(String name) {
        return find(name)
                .or(() -> find(name + "_FILE").map(file -> read(name, file)))
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .map(ServerLog::masked);
    }

    private static String read(String name, String file) {
        try {
            return Files.readString(Path.of(file));
        } catch (IOException e) {
            throw new StartupException(name + "_FILE names " + file + ", which cannot be read.");
        }
    }
}
