package dev.penstock.connector.file;

import com.google.auto.service.AutoService;
import dev.penstock.spi.Connector;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Setting;
import dev.penstock.spi.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A folder on the server's own disk, or on one that it has mounted. */
@AutoService(Connector.class)
public final class FileConnector implements Connector {
    private static final Setting ROOT = Setting.of(
            "root",
            Setting.Kind.TEXT,
            "The folder's absolute path on the server. Models can reach nothing outside it.",
            Setting.Trait.REQUIRED);
    private static final Description DESCRIPTION = new Description(
            "file",
            "Folder",
            "Parquet, CSV, JSON, Excel, Delta and Iceberg files in a folder on the server.",
            List.of(ROOT),
            Set.of(Capability.FILES),
            Set.of());

    @Override
    public Description describe() {
        return DESCRIPTION;
    }

    @Override
    public FileStore open(Settings settings) {
        return new LocalStore(root(settings));
    }

    @Override
    public void validate(Settings settings) {
        root(settings);
    }

    @Override
    public List<Path> folders(Settings settings) {
        Path root = root(settings);
        return Stream.of(root, LocalStore.real(root)).distinct().toList();
    }

    private static Path root(Settings settings) {
        String root = settings.get(ROOT).replaceFirst("^file:(//)?", "");
        if (!root.startsWith("/") || root.indexOf('\0') >= 0) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST, "root must be an absolute path, such as /data/landing.");
        }
        return Path.of(root).normalize();
    }
}
