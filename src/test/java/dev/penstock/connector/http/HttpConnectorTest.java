package dev.penstock.connector.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.connector.ConnectorContract;
import dev.penstock.script.TestApi;
import dev.penstock.spi.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpConnectorTest extends ConnectorContract {
    private final TestApi api = new TestApi().on("/", call -> {
        String sent = call.header("Authorization");
        call.reply("Bearer right-token".equals(sent) ? 404 : 401, "Unknown: " + sent + call.body());
    });

    @AfterEach
    void stop() {
        api.close();
    }

    @Override
    protected String type() {
        return "http";
    }

    @Override
    protected Settings working() {
        return settings(Map.of("token", "right-token"));
    }

    @Override
    protected List<Settings> broken() {
        return List.of(
                settings(Map.of("token", "wrong-token")),
                settings(Map.of("user", "me", "password", "wrong-password")),
                settings(
                        Map.of("token_url", api.url() + "/token", "client_id", "id", "client_secret", "wrong-secret")));
    }

    @Test
    void masksTheKeysInsideHeadersAndParametersButNotPlainValues() {
        Settings settings = settings(Map.of(
                "headers",
                        "{\"Authorization\": \"Token abc\", \"X-Tenant\": \"tenant-key\", \"Accept\": \"application/json\", \"Api-Version\": \"2027-01-01\"}",
                "params", "{\"k\": \"param-key\", \"limit\": 100}"));

        assertThat(connector().innerSecrets(settings)).containsExactlyInAnyOrder("abc", "tenant-key", "param-key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            base_url  | api.example.com               | must be a URL that starts with http
            base_url  | https://me:pw@api.example.com | cannot hold a user
            base_url  | https://api.example.com?key=1 | a query
            headers   | ["a"]                         | must be an object
            headers   | {"X": "a\\nb"}                 | holds a line break
            password  | pw                            | one kind of credentials
            client_id | id                            | needs the property token_url
            """)
    void refusesMalformedSettings(String name, String value, String message) {
        assertThatThrownBy(() -> connector().validate(settings(Map.of("token", "t", name, value))))
                .hasMessageContaining(message);
    }

    private Settings settings(Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(Map.of("base_url", api.url()));
        all.putAll(properties);
        return new Settings(all);
    }
}
