package dev.penstock.connection;

import dev.penstock.access.Requires;
import dev.penstock.access.Role;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.web.Paging;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The list of connections, and a form that is drawn from what each connector says of itself. */
@Controller
@RequestMapping("/connections")
class ConnectionPages {
    private final Connections connections;

    ConnectionPages(Connections connections) {
        this.connections = connections;
    }

    /** @param stored whether it is a secret that has a value */
    record Field(ConnectionType.Property property, String value, boolean stored) {}

    @GetMapping
    @Requires(Role.ADMIN)
    String list(@RequestParam(defaultValue = "") String search, Paging paging, ModelMap view) {
        String wanted = search.strip().toLowerCase(Locale.ROOT);
        view.addAttribute("types", ConnectionType.all())
                .addAttribute(
                        "connections",
                        paging.slice(connections.list().stream()
                                .filter(connection ->
                                        connection.id().toLowerCase(Locale.ROOT).contains(wanted)
                                                || connection.type().equals(wanted)
                                                || connection.projects().contains(wanted))
                                .toList()));
        return "connection/list";
    }

    @GetMapping("/new/{type}")
    @Requires(Role.ADMIN)
    String create(@PathVariable String type, ModelMap view) {
        return form(type, Optional.empty(), view);
    }

    @GetMapping("/{id}")
    @Requires(Role.ADMIN)
    String edit(@PathVariable String id, ModelMap view) {
        ConnectionView connection = connections.get(id);
        return form(connection.type(), Optional.of(connection), view);
    }

    private static String form(String name, Optional<ConnectionView> connection, ModelMap view) {
        ConnectionType type = ConnectionType.all().stream()
                .filter(known -> known.type().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new PenstockException(ErrorCode.NOT_FOUND, "There is no connection type " + name + "."));
        view.addAttribute("connector", type)
                .addAttribute("connection", connection.orElse(null))
                .addAttribute(
                        "fields",
                        type.properties().stream()
                                .map(property -> new Field(
                                        property,
                                        connection
                                                .map(stored ->
                                                        stored.properties().get(property.name()))
                                                .map(value -> value.isString() ? value.asString() : value.toString())
                                                .orElse(""),
                                        connection
                                                .filter(stored ->
                                                        stored.secrets().contains(property.name()))
                                                .isPresent()))
                                .toList());
        return "connection/form";
    }
}
