package dev.penstock.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.script.TestApi;
import dev.penstock.testing.ServerProcess;
import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestPostgres;
import dev.penstock.testing.TestServer;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Loads a million JSON rows from a paged API by script, from the REST call to the finished run, and then with {@code
 * bench/paged_api.py} on the interpreter that {@code BENCH_PYTHON} names. Then it loads ten million in the same 512 MB heap.
 */
public final class PagedApi {
    private static final int PAGE_ROWS = 1000;
    private static final int PAGES = 1000;
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 5;
    private static final List<String> COUNTRIES = List.of("DE", "FR", "US", "BR", "IN", "JP", "SE", "ZA");
    private static final String SCRIPT = """
            for row in http.paginate(env.get("API"), page_param = "page"):
                save.row(row)
            """;

    private PagedApi() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, String> environment = TestServer.environment(TestPostgres.newDatabase());
        // A test's server has a lighter compiler and collector than a real one, to start sooner.
        environment.put("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4 -XX:-UseSerialGC -Xmx512m");
        Process peer = new ProcessBuilder(System.getenv().getOrDefault("BENCH_PYTHON", "python3"), "bench/paged_api.py")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (ServerProcess server = new ServerProcess(environment);
                TestApi api = serve()) {
            TestClient client = server.client();
            client.deploy("bench", Map.of("models/orders.star", SCRIPT));
            List<Double> ours = new ArrayList<>();
            List<Double> theirs = new ArrayList<>();
            // Taking turns gives both sides the same share of whatever else the machine is doing.
            for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
                ours.add(load(client, api, PAGES));
                theirs.add(load(peer, api));
            }
            double penstock = median(ours);
            double python = median(theirs);
            System.out.printf(
                    Locale.ROOT,
                    "1 million rows: Penstock %.2f s, Python %.2f s, %.2fx%n",
                    penstock,
                    python,
                    python / penstock);
            double tenfold = load(client, api, 10 * PAGES);
            System.out.printf(
                    Locale.ROOT,
                    "10 million rows in a 512 MB heap: %.2f s, %.1f times as long%n",
                    tenfold,
                    tenfold / penstock);
        } finally {
            peer.destroy();
        }
        System.exit(0);
    }

    /** The pages are made beforehand, so that the API takes little of the machine. A longer list goes round them again. */
    public static TestApi serve() {
        Random random = new Random(1);
        List<byte[]> pages =
                IntStream.range(0, PAGES).mapToObj(page -> page(page, random)).toList();
        return new TestApi().on("/", call -> {
            int page = call.intParam("page", 1) - 1;
            byte[] content =
                    page < call.intParam("pages", PAGES) ? pages.get(page % PAGES) : "{\"data\":[]}".getBytes(UTF_8);
            call.reply(200, content, "Content-Type", "application/json");
        });
    }

    private static byte[] page(int page, Random random) {
        StringJoiner rows = new StringJoiner(",", "{\"data\":[", "]}");
        for (int id = page * PAGE_ROWS; id < (page + 1) * PAGE_ROWS; id++) {
            int customer = random.nextInt(1_000_000);
            rows.add("{\"id\":" + id + ",\"name\":\"Customer " + customer + "\",\"email\":\"user" + customer
                    + "@example.com\",\"country\":\"" + COUNTRIES.get(customer % COUNTRIES.size()) + "\",\"amount\":"
                    + random.nextInt(1000) + "." + (10 + random.nextInt(90)) + ",\"quantity\":" + random.nextInt(50)
                    + ",\"active\":" + random.nextBoolean() + ",\"updated_at\":\""
                    + Instant.ofEpochSecond(1_700_000_000L + 7L * id) + "\"}");
        }
        return rows.toString().getBytes(UTF_8);
    }

    private static double load(TestClient client, TestApi api, int pages) {
        api.calls().clear();
        long start = System.nanoTime();
        JsonNode run = client.run("bench", Map.of("variables", Map.of("API", api.url() + "/?pages=" + pages)));
        double seconds = (System.nanoTime() - start) / 1e9;
        JsonNode report = run.at("/steps/0/report");
        assertThat(report.path("rows_after").asLong(0)).as("%s", run).isEqualTo((long) pages * PAGE_ROWS);
        System.err.printf(Locale.ROOT, "Penstock %.2f s %s%n", seconds, report.path("phases"));
        return seconds;
    }

    private static double load(Process peer, TestApi api) throws IOException {
        api.calls().clear();
        peer.outputWriter().append(api.url()).append('\n').flush();
        String line = peer.inputReader().readLine();
        assertThat(line).startsWith(PAGES * PAGE_ROWS + " ");
        double seconds = Double.parseDouble(line.split(" ")[1]);
        System.err.printf(Locale.ROOT, "Python %.2f s%n", seconds);
        return seconds;
    }

    private static double median(List<Double> seconds) {
        return seconds.stream().skip(WARM_UP_ROUNDS).sorted().toList().get(ROUNDS / 2);
    }
}
