package dev.penstock.spi;

import java.util.Map;
import java.util.Optional;

/** A connection's properties by their settings' names, secrets included. A JSON setting's value is its JSON text. */
public record Settings(Map<String, String> values) {
    public Optional<String> find(Setting setting) {
        return Optional.ofNullable(values.get(setting.name())).or(setting::defaultValue);
    }

    public String get(Setting setting) {
        return find(setting)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.INVALID_REQUEST, "The connection needs the property " + setting.name() + "."));
    }

    public boolean isOn(Setting setting) {
        return find(setting).map(Boolean::parseBoolean).orElse(false);
    }

    @Override
    public String toString() {
        return "Settings" + values.keySet();
    }
}
