package dev.penstock.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.penstock.testing.TestClient;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** Starts runs and reads them over REST. */
public final class TestRuns {
    /** A query that would take hours. */
    public static final String ENDLESS = "select max(hash(i)) as most from range(1000000000000000) t(i)";

    private TestRuns() {}

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(40))
                .atMost(Duration.ofSeconds(90));
    }

    /** Deploys a new project from paths and texts in turn, and gives its name. */
    public static String project(TestClient client, String... files) {
        String project = TestClient.unique("runs");
        client.deploy(project, files(files));
        return project;
    }

    public static Map<String, String> files(String... pathsAndTexts) {
        Map<String, String> files = new LinkedHashMap<>();
        for (int i = 0; i < pathsAndTexts.length; i += 2) {
            files.put(pathsAndTexts[i], pathsAndTexts[i + 1]);
        }
        return files;
    }

    public static String start(TestClient client, String project) {
        return id(client.post("projects/" + project + "/runs").ok());
    }

    public static JsonNode get(TestClient client, String run) {
        return client.get("runs/" + run).ok();
    }

    public static JsonNode end(TestClient client, String run) {
        return client.get("runs/" + run + "?wait=100").ok();
    }

    public static JsonNode succeeded(JsonNode run) {
        assertThat(status(run)).as("%s", run).isEqualTo("succeeded");
        return run;
    }

    /** Oldest first. */
    public static List<JsonNode> all(TestClient client, String project) {
        return Lists.reverse(client.get("projects/" + project + "/runs?limit=1000")
                .ok()
                .path("items")
                .valueStream()
                .toList());
    }

    public static String log(TestClient client, JsonNode run) {
        return client.get("runs/" + id(run) + "/logs").text();
    }

    public static String id(JsonNode run) {
        return run.path("id").asString();
    }

    public static String status(JsonNode runOrStep) {
        return runOrStep.path("status").asString();
    }

    public static JsonNode step(JsonNode run, String model) {
        return run.path("steps")
                .valueStream()
                .filter(step -> step.path("model").asString().equals(model))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No step " + model + " in " + run));
    }

    /** Each step as its model and status. */
    public static List<String> steps(JsonNode run) {
        return run.path("steps")
                .valueStream()
                .map(step -> step.path("model").asString() + " " + status(step))
                .toList();
    }

    public static void awaitStep(TestClient client, String run, String model, String status) {
        eventually().untilAsserted(() -> assertThat(steps(get(client, run))).contains(model + " " + status));
    }
}
