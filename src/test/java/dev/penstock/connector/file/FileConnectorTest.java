package dev.penstock.connector.file;

import dev.penstock.connector.ConnectorContract;
import dev.penstock.spi.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class FileConnectorTest extends ConnectorContract {
    @TempDir
    Path root;

    @Override
    protected String type() {
        return "file";
    }

    @Override
    protected Settings working() {
        return new Settings(Map.of("root", root.toString()));
    }

    @Override
    protected List<Settings> broken() {
        return List.of(new Settings(Map.of("root", root.resolve("absent").toString())));
    }
}
