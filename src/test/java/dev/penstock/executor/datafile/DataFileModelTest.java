package dev.penstock.executor.datafile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestServer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DataFileModelTest {
    private final TestServer server = TestServer.shared();
    private final String project = TestClient.unique("data");

    private JsonNode step() {
        return server.run(project).path("steps").path(0);
    }

    @Test
    void aFileIsLoadedAndThenSkippedUntilItChanges() {
        server.deploy(project, Map.of("models/raw/zips.csv", "\ufeffOrders\n\nzip;amount\n00731;1,5\n"));
        assertThat(step().path("status").asString()).isEqualTo("succeeded");
        assertThat(server.query(project, "select zip, amount from raw.zips")).containsExactly(List.of("00731", "1.5"));
        assertThat(step().path("status").asString()).isEqualTo("skipped");

        server.deploy(project, Map.of("models/raw/zips.csv", "zip,amount\n00732,\n"));
        assertThat(step().path("status").asString()).isEqualTo("succeeded");
        assertThat(server.query(project, "select zip, amount from raw.zips"))
                .containsExactly(Arrays.asList("00732", null));
    }

    @Test
    void jsonKeepsEveryDigitInTheLake() {
        server.deploy(
                project,
                Map.of(
                        "models/a.jsonl",
                        "{\"id\": 9007199254740993, \"amt\": 12345678901234.123456789, \"in\": {\"no\": []}}"));
        assertThat(step().path("status").asString()).isEqualTo("succeeded");
        assertThat(server.query(project, "select id::text, amt::text from a"))
                .containsExactly(List.of("9007199254740993", "12345678901234.123456789"));
    }

    @Test
    void aYamlFileGivesOptionsAndTypes() {
        String csv = "version,day,qty\n1.10,01/02/2024,3\n1.2,03/04/2024,4\n";
        server.deploy(project, Map.of("models/a.csv", csv));
        assertThat(step().path("error").toString()).contains("models/a.csv, line 2", "01/02/2024", "dateformat");

        server.deploy(project, Map.of("models/a.csv", csv, "models/a.yaml", """
                columns: [version VARCHAR, qty SMALLINT]
                config: {dateformat: "%d/%m/%Y", skip: 0}
                """));
        assertThat(step().path("status").asString()).isEqualTo("succeeded");
        assertThat(server.query(project, "select version, day, typeof(qty) from a order by qty"))
                .containsExactly(List.of("1.10", "2024-02-01", "SMALLINT"), List.of("1.2", "2024-04-03", "SMALLINT"));
    }

    @Test
    void anUnknownOptionIsRefusedAtDeploy() {
        TestClient.Reply reply = server.put(
                "projects/" + project,
                Map.of("files", Map.of("models/a.csv", "a\n1\n", "models/a.yaml", "config: {delimit: ';'}")));
        assertThat(reply.status()).isEqualTo(422);
        assertThat(reply.text()).contains("Did you mean delim?");
    }
}
