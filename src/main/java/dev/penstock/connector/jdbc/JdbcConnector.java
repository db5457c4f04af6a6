package dev.penstock.connector.jdbc;

import com.google.auto.service.AutoService;
import com.google.common.base.Ascii;
import dev.penstock.spi.Adapters;
import dev.penstock.spi.Connector;
import dev.penstock.spi.Connector.Capability;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Link;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Setting;
import dev.penstock.spi.Setting.Trait;
import dev.penstock.spi.Settings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/** Reads any database whose JDBC driver is in the add-ons folder. */
@AutoService(Connector.class)
public final class JdbcConnector implements Connector {
    private static final Setting URL =
            Setting.of("url", Setting.Kind.TEXT, "The JDBC URL.", Trait.REQUIRED, Trait.SECRET, Trait.ADDRESS);

    @Override
    public Description describe() {
        return new Description(
                "jdbc",
                "JDBC",
                "Reads any database whose JDBC driver is in the add-ons folder.",
                List.of(URL, ServerAddress.USER, ServerAddress.PASSWORD),
                Set.of(Capability.READ_TABLES, Capability.REMOTE_QUERY),
                Set.of());
    }

    @Override
    public void validate(Settings settings) {
        String url = settings.get(URL);
        if (!url.startsWith("jdbc:")) {
            throw new PenstockException(ErrorCode.INVALID_REQUEST, "The url must start with jdbc:.");
        }
        if (Ascii.toLowerCase(url).startsWith("jdbc:duckdb:")) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "DuckDB cannot be a jdbc connection: its queries could read any file on the server.");
        }
    }

    @Override
    public Set<String> innerSecrets(Settings settings) {
        return settings.find(URL).map(ServerAddress::secretsIn).orElse(Set.of());
    }

    @Override
    public Link open(Settings settings) {
        validate(settings);
        Properties properties = new Properties();
        settings.find(ServerAddress.USER).ifPresent(user -> properties.setProperty("user", user));
        settings.find(ServerAddress.PASSWORD).ifPresent(password -> properties.setProperty("password", password));
        return new DatabaseLink(new Database(new GenericDialect(), () -> connect(settings.get(URL), properties)));
    }

    private static Connection connect(String url, Properties properties) throws SQLException {
        for (Driver driver : Adapters.all(Driver.class)) {
            if (driver.acceptsURL(url)) {
                return driver.connect(url, properties);
            }
        }
        throw new PenstockException(
                ErrorCode.NOT_SUPPORTED,
                "No driver accepts this %s URL. Check it, or put the driver's jar in the add-ons folder and restart."
                        .formatted(url.replaceFirst("(?s)(jdbc:\\w*).*", "$1")));
    }
}
