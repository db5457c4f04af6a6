package dev.penstock.script.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.penstock.script.standard.Urls;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.impl.EnglishReasonPhraseCatalog;

/**
 * A whole reply, decompressed.
 *
 * @param request the last one sent, after any redirects
 * @param headers by their names in lower case; the values of one that repeats are joined by commas
 */
record Reply(Request request, int status, Map<String, String> headers, byte[] body) {
    private static final int EXCERPT_BYTES = 400;
    private static final Pattern LINK = Pattern.compile("<([^<>]*)>((?:\"[^\"]*\"|[^,<\"])*)");
    private static final Pattern RELATION = Pattern.compile("(?i);\\s*rel\\s*=\\s*(?:\"([^\"]*)\"|([^\\s;]+))");

    Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name));
    }

    boolean isWorthRetrying() {
        return status == 429 || status >= 500;
    }

    /** The {@code Link} header's whole URLs, by relation. */
    Map<String, URI> links() {
        Map<String, URI> links = new LinkedHashMap<>();
        for (Matcher link = LINK.matcher(header("link").orElse("")); link.find(); ) {
            Matcher relation = RELATION.matcher(link.group(2));
            if (relation.find()) {
                for (String name :
                        Objects.toString(relation.group(1), relation.group(2)).split(" ")) {
                    links.putIfAbsent(Ascii.toLowerCase(name), Urls.resolve(request.url(), link.group(1)));
                }
            }
        }
        return links;
    }

    /** What {@code Retry-After} asks for, in seconds or as a date. */
    Optional<Duration> retryAfter() {
        return header("retry-after").map(String::strip).map(text -> {
            if (text.matches("\\d{1,12}(\\.\\d+)?")) {
                return Duration.ofMillis((long) Math.ceil(Double.parseDouble(text) * 1000));
            }
            // A date is on the server's clock, so it counts from the reply's own date.
            Instant now = header("date").map(DateUtils::parseStandardDate).orElseGet(Instant::now);
            Instant until = DateUtils.parseStandardDate(text);
            return until == null ? null : until.isAfter(now) ? Duration.between(now, until) : Duration.ZERO;
        });
    }

    String summary() {
        String phrase =
                status >= 100 && status < 600 ? EnglishReasonPhraseCatalog.INSTANCE.getReason(status, null) : null;
        return request + " answered " + status + (phrase == null ? "" : " " + phrase);
    }

    PenstockException failure(String advice) {
        String excerpt = excerpt();
        String message = summary() + "." + advice + (excerpt.isEmpty() ? "" : " The reply: " + excerpt);
        return isWorthRetrying()
                ? new OutOfRetriesException(message)
                : new PenstockException(ErrorCode.REJECTED, message);
    }

    /** The body's start, without an echo of the query. It ends between words, as half a secret would not be masked. */
    private String excerpt() {
        String text = new String(body, 0, Math.min(body.length, EXCERPT_BYTES), UTF_8);
        if (body.length > EXCERPT_BYTES) {
            text = text.replaceFirst("[^\\s\"<>]*$", "...");
        }
        return text.replaceAll("\\?[^\\s\"<>=?]+=[^\\s\"<>]*", "?...").strip();
    }
}
