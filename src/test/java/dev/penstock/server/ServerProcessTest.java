package dev.penstock.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Preconditions;
import dev.penstock.spi.Connector;
import dev.penstock.spi.Link;
import dev.penstock.spi.Setting;
import dev.penstock.spi.Settings;
import dev.penstock.testing.ServerProcess;
import dev.penstock.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.Description;

/** The server as an operator meets it: a process, on its embedded database. */
class ServerProcessTest {
    @Test
    void generatesItsSecretsKeepsItsHomeToItselfAndSurvivesAKill(@TempDir Path parent) throws IOException {
        Path home = parent.toRealPath().resolve("home");
        Map<String, String> environment = new HashMap<>(Map.of(
                "PENSTOCK_HOME",
                home.toString(),
                "PENSTOCK_PORT",
                "0",
                "PENSTOCK_FLIGHT_PORT",
                "0",
                "PENSTOCK_ADMIN_TOKEN",
                TestServer.TOKEN));
        environment.put("PENSTOCK_ADDONS", addOns(parent).toString());
        try (ServerProcess first = new ServerProcess(environment)) {
            first.client().connect("landing", "doorbell", Map.of("code", "1234"));

            assertThat(permissions(home)).isEqualTo("rwx------");
            for (String secret : List.of("secret-key", "admin-password", "postgres/password")) {
                assertThat(permissions(home.resolve(secret))).isEqualTo("rw-------");
                assertThat(first.output())
                        .doesNotContain(Files.readString(home.resolve(secret)).strip());
            }
            try (ServerProcess second = new ServerProcess(environment)) {
                assertThat(second.awaitExit()).isOne();
                assertThat(second.output()).contains("is already using " + home).doesNotContain("Exception");
            }
        }

        try (ServerProcess restarted = new ServerProcess(environment)) {
            restarted.client().post("connections/landing/test").ok();
            assertThat(restarted.output()).contains("password in " + home.resolve("admin-password"));

            restarted.signal("TERM");

            restarted.awaitExit();
            assertThat(restarted.output()).doesNotContain("ERROR");
            assertThat(home.resolve("postgres/data/postmaster.pid")).doesNotExist();
        }
    }

    /** A connector that only the add-on's jar names. Its test passes if its secret has come back whole. */
    public static final class Doorbell implements Connector {
        private static final Setting CODE = Setting.of("code", Setting.Kind.TEXT, "The code.", Setting.Trait.SECRET);

        @Override
        public Description describe() {
            return new Description("doorbell", "Doorbell", "Rings.", List.of(CODE), Set.of(), Set.of());
        }

        @Override
        public Link open(Settings settings) {
            return new Link() {
                @Override
                public void test() {
                    Preconditions.checkState(settings.get(CODE).equals("1234"));
                }

                @Override
                public void close() {}
            };
        }
    }

    private static Path addOns(Path parent) throws IOException {
        Path folder = Files.createDirectory(parent.resolve("addons"));
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(folder.resolve("doorbell.jar")))) {
            jar.putNextEntry(new ZipEntry("META-INF/services/" + Connector.class.getName()));
            jar.write(Doorbell.class.getName().getBytes(UTF_8));
        }
        return folder;
    }

    private static String permissions(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
