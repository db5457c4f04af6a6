package dev.penstock.connection;

import static dev.penstock.testing.TestClient.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.spi.Grant;
import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestPostgres;
import dev.penstock.testing.TestServer;
import dev.penstock.web.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ConnectionsTest {
    private static final TestPostgres.Database DATABASE = TestPostgres.newDatabase();

    private final TestServer server = TestServer.shared();
    private final String id = unique("crm");
    private final String project = unique("shop");
    private final Map<String, Object> properties = new HashMap<>(DATABASE.properties());

    @Test
    void neverGivesBackOrStoresASecretInTheClear() {
        JsonNode reply = put(id, Map.of()).ok();

        assertThat(reply.at("/properties/port").intValue()).isEqualTo(DATABASE.port());
        assertThat(reply.path("secrets").toString()).isEqualTo("[\"password\"]");
        String stored = server.sql()
                .sql("SELECT c::text FROM connection c WHERE id = ?")
                .param(id)
                .query(String.class)
                .single();
        assertThat(reply
                        + stored
                        + server.get("connections").text()
                        + server.get("audit").text())
                .doesNotContain(DATABASE.password());
        assertThat(granted().get(id).secrets()).contains(DATABASE.password());
    }

    @Test
    void keepsTheSecretAndChangesNothingWhenAReplyIsSentBack() {
        JsonNode first = put(id, Map.of()).ok();

        assertThat(server.put("connections/" + id, first).ok()).isEqualTo(first);

        assertThat(server.post("connections/" + id + "/test").ok().path("ok").asBoolean())
                .isTrue();
    }

    @Test
    void needsTheSecretAgainForANewAddress() {
        put(id, Map.of()).ok();
        properties.remove("password");
        properties.put("host", "localhost");

        assertThat(put(id, Map.of()).problem(400, "invalid_request")).contains("host changed", "give password again");
        server.post("connections/" + id + "/test", Map.of("type", "postgres", "properties", properties))
                .problem(400, "invalid_request");

        properties.put("password", null);
        assertThat(put(id, Map.of()).ok().path("secrets")).isEmpty();
    }

    @Test
    void saysWhyATestFailedWithoutTheSecret() {
        properties.put("password", "k9!p@ss/w+rd");
        properties.put("user", "k9!p@ss/w+rd");
        put(id, Map.of()).ok();

        assertThat(server.post("connections/" + id + "/test", Map.of()).problem(422, "rejected"))
                .contains("authentication failed")
                .doesNotContain("k9");
    }

    @Test
    void triesADraftWithoutStoringIt() {
        server.post("connections/" + id + "/test", Map.of("type", "postgres", "properties", properties))
                .ok();

        server.get("connections/" + id).problem(404, "not_found");
    }

    @Test
    void grantsOneAliasToDifferentConnectionsInDifferentProjects() {
        String other = unique("crm");
        put(id, Map.of("alias", "DWH", "writable", true)).ok();
        put(other, Map.of("alias", "dwh", "projects", List.of(project + "-dev")))
                .ok();

        assertThat(granted()).containsKeys("dwh", "tpch").doesNotContainKeys(id, other);
        assertThat(granted().get("dwh").id()).isEqualTo(id);
        assertThat(granted().get("dwh").writable()).isTrue();
        assertThat(server.bean(Connections.class)
                        .grantedTo(project + "-dev")
                        .get("dwh")
                        .writable())
                .isFalse();
        assertThat(put(other, Map.of("alias", "dwh")).problem(409, "conflict")).contains(id);

        server.delete("connections/" + id).ok();
        assertThat(granted()).doesNotContainKey("dwh");
    }

    @Test
    void refusesWhatTheDescriptionDoesNotAllow() {
        assertThat(put(id, Map.of("type", "postgress")).problem(400, "invalid_request"))
                .contains("The types are", "postgres");
        assertThat(put(id, Map.of("properties", Map.of("pasword", "x"))).problem(400, "invalid_request"))
                .contains("Did you mean password?");
        assertThat(put(id, Map.of("properties", Map.of("port", "many"))).problem(400, "invalid_request"))
                .contains("port must be a whole number");
        assertThat(put(id, Map.of("type", "file", "properties", Map.of())).problem(400, "invalid_request"))
                .contains("needs the property root");
        assertThat(put("Iceberg", Map.of()).problem(400, "invalid_request")).contains("already means");
        assertThat(put(id, Map.of("alias", "tpch")).problem(400, "invalid_request"))
                .contains("already means");
        assertThat(put("a.b", Map.of()).problem(400, "invalid_request")).contains("starts with a letter");
    }

    @Test
    void keepsFoldersApartFromTheServersHome(@TempDir Path folder) throws IOException {
        Path home = server.bean(Home.class).path();
        Path link = Files.createSymbolicLink(folder.resolve("link"), home);

        for (Path root : List.of(home, home.getParent(), home.resolve("lake/new"), link, link.resolve("engine"))) {
            assertThat(put(id, Map.of("type", "file", "properties", Map.of("root", root.toString())))
                            .problem(400, "invalid_request"))
                    .contains("the server's home");
        }
    }

    @Test
    void describesEachTypeForAForm() {
        JsonNode postgres = server.as("viewer", project)
                .get("connection-types")
                .ok()
                .path("items")
                .valueStream()
                .filter(type -> type.path("type").asString().equals("postgres"))
                .findFirst()
                .orElseThrow();

        assertThat(postgres.path("properties")
                        .valueStream()
                        .filter(property -> property.path("secret").asBoolean())
                        .map(property -> property.path("name").asString()))
                .contains("password");
    }

    private Map<String, Grant> granted() {
        return server.bean(Connections.class).grantedTo(project);
    }

    private TestClient.Reply put(String connection, Map<String, Object> fields) {
        Map<String, Object> body =
                new HashMap<>(Map.of("type", "postgres", "properties", properties, "projects", List.of(project)));
        body.putAll(fields);
        return server.put("connections/" + connection, body);
    }
}
