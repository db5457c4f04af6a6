package dev.penstock.script.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.script.TestApi.Call;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.starlark.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.apache.hc.client5.http.utils.DateUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class RequestsTest extends HttpFixture {
    @Test
    void aResponseHasItsStatusHeadersLinksAndBody() {
        api.on(
                "/a",
                call -> call.reply(
                        201,
                        "{\"n\": \"é\"}",
                        "X-Total",
                        "7",
                        "Link",
                        "</a?ids=1,2>; title=\"a, b\"; rel=\"next last\", <p>;rel=prev"));

        assertThat(evaluate("""
                r = http.get(API + "/a?x=1")
                [r.status_code, r.ok, r.json, len(r.text), len(r.content), r.headers["x-TOTAL"], r.headers.get("no", 0), "Link" in r.headers, r.params]
                """)).isEqualTo("[201, True, {\"n\": \"é\"}, 10, 11, \"7\", 0, True, {\"x\": \"1\"}]");
        assertThat(evaluate("http.get(API + '/a').links").replace(api.url(), ""))
                .isEqualTo("{\"next\": \"/a?ids=1,2\", \"last\": \"/a?ids=1,2\", \"prev\": \"/p\"}");
    }

    @Test
    void sendsParametersHeadersAndEachKindOfBodyOnOneConnection() {
        api.on("/", call -> call.reply(204, ""));

        evaluate("""
                http.get(API + "/a b?since=2027-01-01 10:00", params = {"id": [1, 2], "q": "a&b+", "no": None}, headers = {"X-N": 5})
                http.post(API, json = {"amt": decimal("0.10")})
                http.put(API, data = {"a": "b c"})
                http.patch(API, data = "<a/>", headers = {"content-type": "text/xml"})
                http.delete(API).json
                """);

        List<Call> calls = api.calls();
        assertThat(calls.get(0).uri()).hasToString("/a%20b?since=2027-01-01%2010:00&id=1&id=2&q=a%26b%2B");
        assertThat(calls.get(0).header("X-N")).isEqualTo("5");
        assertThat(calls.stream()
                        .skip(1)
                        .map(call -> call.method() + " " + call.header("Content-Type") + " " + call.body()))
                .containsExactly(
                        "POST application/json {\"amt\":0.10}",
                        "PUT application/x-www-form-urlencoded a=b%20c",
                        "PATCH text/xml <a/>",
                        "DELETE null ");
        assertThat(calls.stream().map(Call::clientPort).distinct()).hasSize(1);
    }

    @Test
    void readsGzipAndTheRepliesOwnCharset() {
        api.on("/zip", call -> call.reply(200, gzip("[\"é\"]".getBytes(UTF_8)), "Content-Encoding", "gzip"));
        api.on(
                "/said",
                call -> call.reply(
                        200, "[\"é\"]".getBytes(ISO_8859_1), "Content-Type", "application/json; charset=ISO-8859-1"));
        api.on("/unsaid", call -> call.reply(200, "é".getBytes(ISO_8859_1)));

        assertThat(
                        evaluate(
                                "http.get(API + '/zip').json + http.get(API + '/said').json + [http.get(API + '/unsaid', encoding = 'latin1').text]"))
                .isEqualTo("[\"é\", \"é\", \"é\"]");
        assertThat(api.calls().get(0).header("Accept-Encoding")).contains("gzip");
        assertThat(failure("http.get(API + '/unsaid').text")).hasMessageContaining("is not UTF-8 text");
    }

    @Test
    void anErrorStatusFailsTheStepUnlessTheScriptChecksItself() {
        api.on("/", call -> call.reply(404, "{\"error\": \"no such list\"}"));

        PenstockException failure = failure("http.get(API + '/items')");

        assertThat(failure.code()).isEqualTo(ErrorCode.REJECTED);
        assertThat(failure)
                .hasMessageStartingWith("models/m.star:2:")
                .hasMessageContaining(
                        "GET " + api.url() + "/items answered 404 Not Found. The reply: {\"error\": \"no such list\"}");
        assertThat(evaluate("http.get(API, check = False).ok")).isEqualTo("False");
        assertThat(api.calls()).hasSize(2);
    }

    @Test
    void retriesServerErrorsAndBrokenConnections() {
        api.on("/", call -> {
            switch (call.number()) {
                case 1 -> call.reply(503, "");
                case 2 -> throw new IOException("Hang up");
                case 3 -> {
                    call.exchange().sendResponseHeaders(200, 100);
                    call.exchange().getResponseBody().write("[1, ".getBytes(UTF_8));
                    call.exchange().getResponseBody().flush();
                    throw new IOException("Hang up in the middle");
                }
                default -> call.reply("[1]");
            }
        });

        assertThat(evaluate("http.get(API, backoff = 0.01).json")).isEqualTo("[1]");
        assertThat(scripts.log).filteredOn(line -> line.contains("Retry ")).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            get(API, backoff = 0)                                       | 5
            get(API, retry = 0)                                         | 1
            post(API)                                                   | 1
            post(API, retry = 2, backoff = 0)                           | 3
            post(API, headers = {"idempotency-key": "a"}, backoff = 0)  | 5
            """)
    void repeatsOnlyWhatIsSafeToRepeat(String call, int tries) {
        api.on("/", request -> request.reply(500, ""));

        assertThat(failure("http." + call)).hasMessageContaining("answered 500");
        assertThat(api.calls()).hasSize(tries);
    }

    @Test
    void waitsAsLongAsRetryAfterSaysInSecondsOrAsADate() {
        List<Instant> times = new CopyOnWriteArrayList<>();
        api.on("/", call -> {
            times.add(Instant.now());
            String wait = call.number() == 1
                    ? "1"
                    : DateUtils.formatStandardDate(Instant.now().plusSeconds(2));
            call.reply(call.number() < 3 ? 429 : 200, "[1]", "Retry-After", wait);
        });

        assertThat(evaluate("http.get(API, backoff = 0).json")).isEqualTo("[1]");
        assertThat(Duration.between(times.get(0), times.get(1))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(Duration.between(times.get(1), times.get(2))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void refusesToWaitForHours() {
        api.on("/", call -> call.reply(429, "", "Retry-After", "86400"));

        assertThat(failure("http.get(API)")).hasMessageContaining("asks for a wait of 1440 minutes");
    }

    @Test
    void theTimeoutCoversAReplyThatDrips() {
        api.on("/", call -> drip(call, new byte[1], 20));

        assertThat(failure("http.get(API, timeout = 0.2, retry = 0)"))
                .hasMessageContaining("within the timeout of 200ms");
    }

    @Test
    void aCancelEndsACallThatIsWaiting() {
        api.on("/", call -> {
            scripts.cancellation.cancel(new PenstockException(ErrorCode.CANCELLED, "Cancelled by a user."));
            Thread.sleep(60_000);
        });

        assertThat(failure("http.get(API)")).hasMessage("Cancelled by a user.");
    }

    @Test
    void refusesAReplyThatIsEndlessOrGrowsOnUnzipping() {
        scripts.limits(Limits.DEFAULT.withMemoryBytes(8 << 20));
        api.on("/endless", call -> drip(call, new byte[1 << 16], 0));
        api.on("/zip", call -> call.reply(200, gzip(new byte[5 << 20]), "Content-Encoding", "gzip"));
        api.on("/long", call -> call.reply(200, new byte[5 << 20]));

        for (String path : List.of("/endless", "/zip", "/long")) {
            assertThat(failure("http.get(API + '" + path + "')")).hasMessageContaining("larger than the limit of 4 MB");
        }
        assertThat(api.calls()).hasSize(3);
    }

    @Test
    void followsRedirectsButNotForEver() {
        api.on("/form", call -> call.reply(303, "", "Location", "result?id=1"));
        api.on("/moved", call -> call.reply(308, "", "Location", "/result"));
        api.on("/result", call -> call.reply(call.method() + call.body()));
        api.on("/loop", call -> call.reply(302, "", "Location", "/loop"));

        assertThat(evaluate("[http.post(API + path, data = '!').text for path in ['/form', '/moved']]"))
                .isEqualTo("[\"GET\", \"POST!\"]");
        assertThat(failure("http.get(API + '/loop')")).hasMessageContaining("redirected more than 10 times");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            get("/items")                                | must start with http:// or https://
            get("ftp://" + API[7:])                      | must start with http:// or https://
            get(API, headers = {"X": "a\\r\\nY: b"})       | The header X holds a line break
            get(API, auth = "a\\nb")                      | The header Authorization holds a line break
            get(API, headers = {"Host": "a"})            | cannot set a header named "Host"
            post(API, json = {}, data = "")              | json or data, not both
            get(API, retry = -1)                         | retry must be from 0 to 100
            get(API, encoding = "morse")                 | morse is not an encoding
            get(API, connection = "crm")                 | No connection crm
            get(API, timeot = 1)                         | Did you mean timeout?
            """)
    void refusesAMalformedRequestBeforeSendingIt(String call, String message) {
        api.on("/", request -> request.reply("{}"));

        assertThat(failure("http." + call))
                .hasMessageStartingWith("models/m.star:2:")
                .hasMessageContaining(message);
        assertThat(api.calls()).isEmpty();
    }

    private static void drip(Call call, byte[] piece, long pauseMillis) throws IOException, InterruptedException {
        call.exchange().sendResponseHeaders(200, 0);
        while (true) {
            call.exchange().getResponseBody().write(piece);
            call.exchange().getResponseBody().flush();
            Thread.sleep(pauseMillis);
        }
    }

    private static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(content);
        }
        return zipped.toByteArray();
    }
}
