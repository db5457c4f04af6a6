package dev.penstock.spi;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One property of a connection. Forms, validation and the docs are made from these.
 *
 * @param aliases other spellings that are accepted and stored under the name
 */
public record Setting(
        String name, Kind kind, String help, Set<Trait> traits, Optional<String> defaultValue, List<String> aliases) {
    public enum Kind {
        TEXT,
        MULTILINE,
        INTEGER,
        BOOLEAN,
        JSON
    }

    public enum Trait {
        REQUIRED,
        /** Stored encrypted, never given back, and masked in logs. */
        SECRET,
        /** Decides where the secrets are sent, or how safely: changing it needs them to be given again. */
        ADDRESS
    }

    public static Setting of(String name, Kind kind, String help, Trait... traits) {
        return new Setting(name, kind, help, Set.of(traits), Optional.empty(), List.of());
    }

    public Setting withDefault(String value) {
        return new Setting(name, kind, help, traits, Optional.of(value), aliases);
    }

    public Setting withAliases(String... spellings) {
        return new Setting(name, kind, help, traits, defaultValue, List.of(spellings));
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }
}
