package dev.penstock.table;

import dev.penstock.lake.Lake;
import dev.penstock.lake.Retention;
import dev.penstock.model.Durations;
import dev.penstock.spi.Adapters;
import dev.penstock.spi.Connector;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Folders;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Settings;
import dev.penstock.web.Home;
import dev.penstock.web.ServerEnvironment;
import dev.penstock.web.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Opens the lake where the settings say: a folder, by default under the home, or a bucket. */
@Configuration(proxyBeanMethods = false)
class LakeConfiguration {
    private static final String LAKE = "PENSTOCK_LAKE";

    @Bean
    @DependsOnDatabaseInitialization
    Lake lake(DataSource database, Home home, ServerEnvironment environment) {
        String root = environment.find(LAKE).orElseGet(() -> home.folder("lake").toString());
        try {
            Connector connector = Adapters.connector(
                            root.contains("://") ? root.substring(0, root.indexOf("://")) : "file")
                    .filter(found -> found.describe().can(Connector.Capability.FILES))
                    .orElseThrow(() -> new StartupException(LAKE + " must be a folder or an s3:// address."));
            Optional<Path> local = root.contains("://") && !root.startsWith("file:")
                    ? Optional.empty()
                    : Optional.of(Folders.create(Path.of(root.replaceFirst("^file://", "")))
                            .toRealPath());
            Map<String, String> values = new HashMap<>();
            connector
                    .describe()
                    .settings()
                    .forEach(setting -> environment
                            .secret(LAKE + "_" + setting.name().toUpperCase(Locale.ROOT))
                            .ifPresent(value -> values.put(setting.name(), value)));
            values.put("root", local.map(Path::toString).orElse(root));
            connector.validate(new Settings(values));
            return new Lake(database, (FileStore) connector.open(new Settings(values)), local, retention(environment));
        } catch (PenstockException | IOException | UncheckedIOException e) {
            throw new StartupException("The lake at " + root + " cannot be opened: " + e.getMessage());
        }
    }

    private static Retention retention(ServerEnvironment environment) {
        String count = environment.find(LAKE + "_SNAPSHOTS").orElse(Integer.toString(Retention.DEFAULT.count()));
        if (!count.matches("[1-9]\\d{0,3}")) {
            throw new StartupException(LAKE + "_SNAPSHOTS must be a whole number from 1 to 9999.");
        }
        return new Retention(
                environment.find(LAKE + "_HISTORY").map(Durations::parse).orElse(Retention.DEFAULT.age()),
                Integer.parseInt(count));
    }
}
