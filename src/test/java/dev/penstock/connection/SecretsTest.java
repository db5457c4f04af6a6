package dev.penstock.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.access.AuditLog;
import dev.penstock.testing.TestPostgres;
import dev.penstock.web.Home;
import dev.penstock.web.ServerEnvironment;
import dev.penstock.web.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class SecretsTest {
    private final DataSource database = TestPostgres.newDatabase().dataSource();
    private final JdbcClient sql = JdbcClient.create(database);

    @TempDir
    private Path home;

    @BeforeEach
    void migrate() {
        Flyway.configure().dataSource(database).target("2").load().migrate();
    }

    @Test
    void opensWhatItSealedAndNeverSealsAlike() {
        Secrets secrets = start(Map.of());
        Random random = new Random(3);
        for (int length = 0; length < 200; length++) {
            int[] characters = random.ints(length, 0, 0xD000).toArray();
            String plain = new String(characters, 0, length);

            assertThat(secrets.decrypt(secrets.encrypt(plain))).isEqualTo(plain);
            assertThat(secrets.encrypt(plain)).isNotEqualTo(secrets.encrypt(plain));
        }
    }

    @Test
    void refusesAWrongOrMissingKey() {
        start(Map.of("PENSTOCK_SECRET_KEY", "first"));

        assertThatThrownBy(() -> start(Map.of("PENSTOCK_SECRET_KEY", "other")))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("PENSTOCK_SECRET_KEY is not the one");
        assertThatThrownBy(() -> start(Map.of()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("does not have");
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void rotatesEverySealedColumnOfAnyTable() {
        Secrets old = start(Map.of("PENSTOCK_SECRET_KEY", "first"));
        sql.sql("CREATE TABLE \"Of Another Feature\" (one sealed, two sealed)").update();
        sql.sql("INSERT INTO \"Of Another Feature\" VALUES (?, ?), (?, NULL)")
                .params(old.encrypt("a"), old.encrypt("b"), old.encrypt("c"))
                .update();

        start(Map.of("PENSTOCK_SECRET_KEY", "second", "PENSTOCK_SECRET_KEY_PREVIOUS", "first"));

        Secrets rotated = start(Map.of("PENSTOCK_SECRET_KEY", "second"));
        List<String> stored = sql.sql("SELECT unnest(array_remove(ARRAY[one, two], NULL)) FROM \"Of Another Feature\"")
                .query(String.class)
                .list();
        assertThat(stored.stream().map(rotated::decrypt)).containsExactlyInAnyOrder("a", "b", "c");
        assertThatThrownBy(() -> old.decrypt(stored.get(0))).hasMessageContaining("another key");
        assertThatThrownBy(() -> start(Map.of("PENSTOCK_SECRET_KEY", "first"))).isInstanceOf(StartupException.class);
    }

    private Secrets start(Map<String, String> variables) {
        return new Secrets(
                sql,
                new TransactionTemplate(new JdbcTransactionManager(database)),
                new ServerEnvironment(variables),
                new Home(home),
                new AuditLog(sql));
    }
}
