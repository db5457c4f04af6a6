package dev.penstock.spi;

import java.util.Set;

/**
 * A connection as one project may use it.
 *
 * @param id the connection's own ID
 * @param name what the project calls it: its alias, or else its ID
 * @param secrets every value of it that must be masked
 */
public record Grant(
        String id, String name, Connector connector, Settings settings, boolean writable, Set<String> secrets) {
    public Link open() {
        return connector.open(settings);
    }

    @Override
    public String toString() {
        return name;
    }
}
