package dev.penstock.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.penstock.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class EmbeddedPostgresTest {
    @Test
    void isDurableOnLoopbackAndAsksForItsPassword() {
        TestPostgres.Database database = TestPostgres.newDatabase();
        JdbcClient sql = JdbcClient.create(database.dataSource());

        assertThat(sql.sql("SHOW fsync").query(String.class).single()).isEqualTo("on");
        assertThat(sql.sql("SHOW listen_addresses").query(String.class).single())
                .isEqualTo("127.0.0.1");
        assertThat(sql.sql("SHOW unix_socket_directories").query(String.class).single())
                .isEmpty();
        assertThatThrownBy(() -> DriverManager.getConnection(database.url(), database.user(), "wrong"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void comesBackWithItsRowsAfterItIsKilled(@TempDir Path folder) throws IOException {
        EmbeddedPostgres postgres = new EmbeddedPostgres(TestPostgres.PROGRAMS, folder.resolve("with space"));
        try (postgres) {
            JdbcClient sql = JdbcClient.create(
                    new DriverManagerDataSource(postgres.url("postgres"), EmbeddedPostgres.USER, postgres.password()));
            sql.sql("CREATE TABLE kept AS SELECT 42 AS answer").update();
            ProcessHandle first = postgres.postmaster().orElseThrow();

            first.destroyForcibly();

            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(() -> {
                assertThat(postgres.postmaster().orElseThrow()).isNotEqualTo(first);
                assertThat(sql.sql("SELECT answer FROM kept")
                                .query(Integer.class)
                                .single())
                        .isEqualTo(42);
            });
        }
        assertThat(postgres.postmaster()).isEmpty();
    }
}
