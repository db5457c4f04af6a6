package dev.penstock.bench;

import com.google.common.base.Preconditions;
import com.google.common.math.Quantiles;
import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestPostgres;
import dev.penstock.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Times pages and lists on a nearly empty server and on one with 100,000 runs, 2,000 models and a log of a million lines.
 * The models really run. The history is copies of real runs, one every ten minutes. With {@code --pause} it waits for Enter
 * before it times.
 */
public final class Pages {
    private static final int WARM_UPS = 15;
    private static final int ROUNDS = 11;
    private static final List<String> PATHS = List.of(
            "/",
            "/projects",
            "/runs",
            "/projects/big/runs?status=failed",
            "/projects/big",
            "/projects/big/graph.json",
            "/projects/big/models",
            "/projects/big/models?status=stale",
            "/projects/big/grid",
            "/projects/big/models/main.m1",
            "/projects/big/models/main.m1/lineage",
            "/projects/big/models/main.m1/history",
            "/projects/big/editor/files",
            "/runs/RUN",
            "/runs/RUN/steps/main.m1",
            "/runs/RUN/logs",
            "/runs/RUN/logs?level=warn",
            "/runs/RUN/logs?search=absent",
            "/api/v1/projects/big/runs?steps=false",
            "/api/v1/projects/big/tables");

    private Pages() {}

    private record Stored(TestServer server, String run) {
        double millis(String path) {
            TestClient browser = server.withHeader("Accept", "text/html, */*");
            long start = System.nanoTime();
            TestClient.Reply reply = browser.get(path.replace("RUN", run));
            long nanos = System.nanoTime() - start;
            Preconditions.checkState(reply.status() == 200, "%s: %s", path, reply);
            return nanos / 1e6;
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (TestServer first = TestServer.start(TestServer.environment(TestPostgres.newDatabase()));
                TestServer second = TestServer.start(TestServer.environment(TestPostgres.newDatabase()))) {
            // The small one holds just enough to fill a page, so that both draw as many rows.
            List<Stored> both = List.of(fill(first, 50, 100, 200), fill(second, 2000, 100_000, 1_000_000));
            PATHS.forEach(path -> medians(both, path, WARM_UPS));
            if (List.of(arguments).contains("--pause")) {
                System.err.println("Warm. Press Enter to start the timed rounds.");
                System.in.read();
            }
            System.out.println("| Path | Small, ms | Large, ms | Ratio |\n|---|---|---|---|");
            for (String path : PATHS) {
                double[] times = medians(both, path, ROUNDS);
                System.out.printf(
                        Locale.ROOT, "| `%s` | %.1f | %.1f | %.1f |%n", path, times[0], times[1], times[1] / times[0]);
            }
        }
        System.exit(0);
    }

    private static double[] medians(List<Stored> both, String path, int rounds) {
        double[][] times = new double[both.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int side = 0; side < both.size(); side++) {
                times[side][round] = both.get(side).millis(path);
            }
        }
        return Stream.of(times).mapToDouble(Quantiles.median()::compute).toArray();
    }

    private static Stored fill(TestServer server, int models, int runs, int lines) {
        server.deploy(
                "big",
                IntStream.range(0, models)
                        .boxed()
                        .collect(Collectors.toMap(
                                number -> "models/m" + number + ".sql",
                                number -> "-- @constraint: id NOT NULL\n-- @stale_after: 1d\nselect "
                                        + (number == 0 ? "1 as id" : "id from m" + number / 2))));
        copy(server, run(server, List.of("+main.m4")), runs);
        String whole = run(server, List.of());
        copy(server, whole, 24);
        server.sql()
                .sql("update run set status = 'failed' where id % 2 = 0 and id <> ?")
                .param(Long.parseLong(whole))
                .update();
        server.sql()
                .sql("""
                insert into run_log
                select :run, line + (select max(line) from run_log where run_id = :run), now(),
                    case when line % (:lines / 100) = 0 then 2 else 1 end, 'main.m1', 'Fetched page ' || line || ' of the orders'
                from generate_series(1, :lines) line
                """)
                .param("run", Long.parseLong(whole))
                .param("lines", lines)
                .update();
        server.sql().sql("vacuum analyze").update();
        return new Stored(server, whole);
    }

    private static String run(TestServer server, List<String> select) {
        JsonNode run =
                server.post("projects/big/runs", Map.of("select", select)).ok();
        while (run.path("ended_at").isNull()) {
            run = server.get("runs/" + run.path("id").asString() + "?wait=20").ok();
        }
        Preconditions.checkState(run.path("status").asString().equals("succeeded"), run.path("error"));
        return run.path("id").asString();
    }

    private static void copy(TestServer server, String run, int copies) {
        server.sql()
                .sql("""
                with copied as (
                    insert into run (project, version, status, request, publishes, models, load_key, trigger, started_by,
                        created_at, started_at, ended_at, has_log)
                    select project, version, status, request, publishes, models, load_key, trigger, started_by,
                        created_at - age, started_at - age, ended_at - age, false
                    from run, generate_series(:copies, 1, -1) place, lateral (select place * interval '10 minutes' as age) back
                    where id = :run order by place desc returning id)
                insert into step (run_id, model, project, status, attempts, started_at, ended_at, report)
                select id, model, project, status, attempts, started_at, ended_at, report from copied, step where run_id = :run
                """)
                .param("run", Long.parseLong(run))
                .param("copies", copies)
                .update();
    }
}
