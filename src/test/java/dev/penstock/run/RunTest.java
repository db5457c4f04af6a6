package dev.penstock.run;

import static dev.penstock.run.TestRuns.ENDLESS;
import static dev.penstock.run.TestRuns.all;
import static dev.penstock.run.TestRuns.awaitStep;
import static dev.penstock.run.TestRuns.files;
import static dev.penstock.run.TestRuns.id;
import static dev.penstock.run.TestRuns.log;
import static dev.penstock.run.TestRuns.project;
import static dev.penstock.run.TestRuns.start;
import static dev.penstock.run.TestRuns.status;
import static dev.penstock.run.TestRuns.step;
import static dev.penstock.run.TestRuns.steps;
import static dev.penstock.run.TestRuns.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RunTest {
    private static final String FAILING = "select 'x'::int as id";

    private final TestServer server = TestServer.shared();

    @Test
    void runsModelsInGraphOrderAndSkipsThemWhenNothingHasChanged() {
        String project =
                project(server, "models/a.sql", "select 1 as id", "models/b.sql", "select id + 1 as id from a");
        JsonNode first = succeeded(server.run(project));
        assertThat(steps(first)).containsExactly("main.a succeeded", "main.b succeeded");
        assertThat(first.path("version").asInt()).isEqualTo(1);
        assertThat(step(first, "main.b").at("/report/rows_after").asInt()).isEqualTo(1);
        assertThat(log(server, first))
                .contains("with version 1 of " + project, "[main.b] Succeeded in", "The run succeeded");
        assertThat(server.query(project, "select id from b")).containsExactly(List.of("2"));

        assertThat(steps(succeeded(server.run(project)))).containsExactly("main.a skipped", "main.b skipped");
        assertThat(steps(server.run(project, Map.of("select", List.of("b"), "full_refresh", true))))
                .containsExactly("main.b succeeded");
    }

    @Test
    void aFailureBlocksOnlyWhatIsDownstreamAndIsNotRetried() {
        String project = project(
                server,
                "models/a.sql",
                FAILING,
                "models/b.sql",
                "-- @kind: view\nselect * from a",
                "models/c.sql",
                "select * from b",
                "models/d.sql",
                "select 1 as id");
        JsonNode run = server.run(project);
        assertThat(status(run)).isEqualTo("failed");
        assertThat(run.path("error").asString()).startsWith("main.a: models/a.sql:1:");
        assertThat(steps(run))
                .containsExactlyInAnyOrder("main.a failed", "main.b blocked", "main.c blocked", "main.d succeeded");
        JsonNode failed = step(run, "main.a");
        assertThat(failed.path("attempts").asInt()).isEqualTo(1);
        assertThat(failed.at("/error_location/file").asString()).isEqualTo("models/a.sql");
        assertThat(step(run, "main.c").path("error").asString()).contains("main.a failed");

        assertThat(steps(server.run(project, Map.of("select", List.of("a", "c")))))
                .containsExactly("main.a failed", "main.c blocked");
        assertThat(server.post("projects/" + project + "/runs?wait=60&fail_on_error=true")
                        .problem(409, "run_failed"))
                .contains("models/a.sql");
    }

    @Test
    void independentModelsRunSideBySideAndCancelStopsTheirQueries() {
        String project =
                project(server, "models/a.sql", ENDLESS, "models/b.sql", ENDLESS, "models/c.sql", "select * from a");
        String id = start(server, project);
        awaitStep(server, id, "main.a", "running");
        awaitStep(server, id, "main.b", "running");
        assertThat(server.get("runs/" + id + "?wait=0.05&fail_on_error=true").status())
                .isEqualTo(409);

        JsonNode run = server.post("runs/" + id + "/cancel?wait=60").ok();
        assertThat(status(run)).isEqualTo("cancelled");
        assertThat(steps(run)).containsExactly("main.a cancelled", "main.b cancelled", "main.c cancelled");
        assertThat(status(server.post("runs/" + id + "/cancel").ok())).isEqualTo("cancelled");
    }

    @Test
    void aStepOrARunThatTakesTooLongFails() {
        String project = project(server, "models/a.sql", "-- @timeout: 200ms\n" + ENDLESS, "models/b.sql", ENDLESS);
        JsonNode step = step(server.run(project, Map.of("select", List.of("a"))), "main.a");
        assertThat(step.path("error_code").asString()).isEqualTo("timed_out");
        assertThat(step.path("error").asString()).contains("timeout of 200ms");

        JsonNode run = server.run(project, Map.of("select", List.of("b"), "timeout", "300ms"));
        assertThat(status(run)).isEqualTo("failed");
        assertThat(run.path("error").asString()).contains("The run took longer than its timeout of 300ms");
    }

    @Test
    void aRetryRunsOnlyWhatDidNotSucceedWithTheCurrentVersion() {
        Map<String, String> files = files(
                "models/a.sql", "-- @kind: append\nselect random() as id",
                "models/b.sql", FAILING + " from a",
                "models/c.sql", "select * from b");
        String project = TestClient.unique("retry");
        server.deploy(project, files);
        String failed = id(server.run(project));
        files.put("models/b.sql", "select * from a");
        server.deploy(project, files);

        JsonNode retry =
                succeeded(server.post("runs/" + failed + "/retry?wait=60").ok());
        assertThat(steps(retry)).containsExactly("main.b succeeded", "main.c succeeded");
        assertThat(retry.path("retry_of").asString()).isEqualTo(failed);
        assertThat(server.query(project, "select count(*) from c")).containsExactly(List.of("1"));
        assertThat(server.post("runs/" + failed + "/retry").problem(409, "conflict"))
                .contains("run " + id(retry));
        server.post("runs/" + id(retry) + "/retry").problem(409, "conflict");
    }

    @Test
    void anIdempotencyKeyMakesOneRunHoweverOftenItIsSent() {
        String project = project(server, "models/a.sql", "select 1 as id");
        TestClient keyed = server.withHeader("Idempotency-Key", "build-7");
        assertThat(IntStream.range(0, 8)
                        .parallel()
                        .mapToObj(i -> start(keyed, project))
                        .distinct())
                .hasSize(1);
        keyed.post("projects/" + project + "/runs", Map.of("full_refresh", true))
                .problem(409, "conflict");
        assertThat(all(server, project)).hasSize(1);
    }

    @Test
    void listsRunsNewestFirstByPageAndStatus() {
        String project = project(server, "models/a.sql", "select 1 as id", "models/b.sql", FAILING);
        List<String> ids = Stream.of("a", "b", "a")
                .map(model -> id(server.run(project, Map.of("select", List.of(model)))))
                .toList();
        String path = "projects/" + project + "/runs";
        JsonNode page = server.get(path + "?limit=2").ok();
        assertThat(page.path("items")).extracting(TestRuns::id).containsExactly(ids.get(2), ids.get(1));
        assertThat(server.get(path + "?cursor=" + page.path("next").asString())
                        .ok()
                        .path("items"))
                .extracting(TestRuns::id)
                .containsExactly(ids.get(0));
        assertThat(server.as("viewer", project)
                        .get("runs?status=failed&steps=false")
                        .ok()
                        .path("items"))
                .extracting(TestRuns::id)
                .containsExactly(ids.get(1));
    }

    @Test
    void eachCallNeedsItsRole() {
        String project = project(server, "models/a.sql", FAILING);
        String other = project(server, "models/a.sql", FAILING);
        String id = id(server.run(project));
        TestClient viewer = server.as("viewer", project);
        TestClient stranger = server.as("editor", other);
        viewer.get("runs/" + id).ok();
        viewer.post("projects/" + project + "/runs").problem(403, "forbidden");
        viewer.post("runs/" + id + "/retry").problem(403, "forbidden");
        for (String path : List.of("", "/logs", "/log-lines", "/steps/a/failing-rows")) {
            stranger.get("runs/" + id + path).problem(404, "not_found");
        }
        stranger.post("runs/" + id + "/cancel").problem(404, "not_found");
        server.as("operator", project)
                .post("projects/" + project + "/runs", Map.of("mode", "sandbox"))
                .problem(403, "forbidden");
    }

    @Test
    void refusesABadRequestBeforeQueuingAnything() {
        String project = project(server, "models/orders.sql", "select 1 as id");
        String path = "projects/" + project + "/runs";
        assertThat(server.post(path, Map.of("select", List.of("main.order"))).problem(400, "invalid_request"))
                .contains("Did you mean main.orders?");
        server.post(path, Map.of("mode", "fast")).problem(400, "invalid_request");
        server.post(path, Map.of("timeout", "soon")).problem(400, "invalid_request");
        server.post(path, Map.of("files", Map.of("models/a.sql", "select 1"))).problem(400, "invalid_request");
        server.post(path + "?wait=-1").problem(400, "invalid_request");
        server.post("projects/absent/runs").problem(404, "not_found");
        server.get("runs/nonsense").problem(404, "not_found");
        assertThat(all(server, project)).isEmpty();
    }
}
