package dev.penstock.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code penstock.yaml} says.
 *
 * @param variables defaults, which a variable set on the server or for a run overrides
 * @param schedules left as written, for the scheduler to read
 */
public record Manifest(Optional<String> name, Map<String, String> variables, Optional<Yaml> schedules) {
    public static final String FILE = "penstock.yaml";
    public static final Manifest EMPTY = new Manifest(Optional.empty(), Map.of(), Optional.empty());

    public static Manifest read(ProjectFiles files) {
        String file = files.has("penstock.yml") && !files.has(FILE) ? "penstock.yml" : FILE;
        if (!files.has(file)) {
            return EMPTY;
        }
        Map<String, Yaml> keys = Yaml.parse(file, files.text(file))
                .map(root -> root.entries(Set.of("name", "variables", "schedules")))
                .orElse(Map.of());
        Map<String, String> variables = new LinkedHashMap<>();
        if (keys.containsKey("variables")) {
            keys.get("variables").entries().forEach((name, value) -> variables.put(name, value.text()));
        }
        return new Manifest(
                Optional.ofNullable(keys.get("name")).map(Yaml::text),
                variables,
                Optional.ofNullable(keys.get("schedules")));
    }
}
