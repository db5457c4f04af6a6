package dev.penstock.script.http;

import dev.penstock.executor.starlark.TestScripts;
import dev.penstock.script.TestApi;
import dev.penstock.spi.PenstockException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** Two APIs on loopback, which scripts may reach since each has a connection. They know them as API and OTHER. */
abstract class HttpFixture {
    final TestApi api = new TestApi();
    final TestApi other = new TestApi();
    final TestScripts scripts = new TestScripts()
            .connection("api", Map.of("base_url", api.url()))
            .connection("other", Map.of("base_url", other.url()));

    @AfterEach
    void stop() {
        api.close();
        other.close();
    }

    String evaluate(String source) {
        return scripts.evaluate(withUrls(source));
    }

    PenstockException failure(String source) {
        return scripts.failure(withUrls(source));
    }

    private String withUrls(String source) {
        return "API, OTHER = '" + api.url() + "', '" + other.url() + "'\n" + source;
    }
}
