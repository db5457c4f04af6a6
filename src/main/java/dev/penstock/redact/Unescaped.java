package dev.penstock.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A text with its URL, JSON and XML escapes undone, that knows where each character came from. Encoders differ in which
 * characters they escape, so undoing finds spellings that no list of them would hold.
 */
final class Unescaped {
    private static final int MOST_LAYERS = 3;
    private static final Pattern ESCAPE =
            Pattern.compile("(?<bytes>%[0-7]\\p{XDigit}|%[c-fC-F]\\p{XDigit}(?:%[89abAB]\\p{XDigit}){1,3}"
                    + "|\\\\x[0-7]\\p{XDigit}|\\\\x[c-fC-F]\\p{XDigit}(?:\\\\x[89abAB]\\p{XDigit}){1,3})"
                    + "|\\\\u(?<unit>\\p{XDigit}{4})|&#[xX](?<hex>\\p{XDigit}{1,5});"
                    + "|&#(?<decimal>\\d{1,5});"
                    + "|(?<named>\\\\[\\\\/\"'nrtbf]|&(?:amp|lt|gt|quot|apos);)");
    private static final Map<String, String> NAMED = Map.of(
            "\\n", "\n", "\\r", "\r", "\\t", "\t", "\\b", "\b", "\\f", "\f", "&amp;", "&", "&lt;", "<", "&gt;", ">",
            "&quot;", "\"", "&apos;", "'");

    private final String text;
    private final int @Nullable [] origins;

    private Unescaped(String text, int @Nullable [] origins) {
        this.text = text;
        this.origins = origins;
    }

    /** The text as it stands, and then with one more layer of escapes undone each time. */
    static List<Unescaped> readings(String text) {
        List<Unescaped> readings = new ArrayList<>();
        Unescaped reading = new Unescaped(text, null);
        while (reading != null) {
            readings.add(reading);
            reading = readings.size() > MOST_LAYERS ? null : reading.next();
        }
        return readings;
    }

    String text() {
        return text;
    }

    /** The offset in the original text of an offset in this one. */
    int origin(int offset) {
        return origins == null ? offset : origins[offset];
    }

    private @Nullable Unescaped next() {
        if (text.indexOf('%') < 0 && text.indexOf('\\') < 0 && text.indexOf('&') < 0) {
            return null;
        }
        StringBuilder plain = new StringBuilder(text.length());
        int[] from = new int[text.length() + 1];
        Matcher escape = ESCAPE.matcher(text);
        int position = 0;
        while (position < text.length()) {
            char character = text.charAt(position);
            int written = plain.length();
            int start = position;
            if ("%\\&".indexOf(character) >= 0
                    && escape.region(position, text.length()).lookingAt()) {
                plain.append(decode(escape));
                position = escape.end();
            } else {
                plain.append(character);
                position++;
            }
            while (written < plain.length()) {
                from[written++] = origin(start);
            }
        }
        from[plain.length()] = origin(text.length());
        return plain.length() == text.length() ? null : new Unescaped(plain.toString(), from);
    }

    private static String decode(Matcher escape) {
        if (escape.group("bytes") != null) {
            return new String(
                    HexFormat.of().parseHex(escape.group().replace("%", "").replace("\\x", "")), UTF_8);
        }
        String hex = escape.group("unit") == null ? escape.group("hex") : escape.group("unit");
        if (hex != null) {
            return Character.toString(Integer.parseInt(hex, 16));
        }
        if (escape.group("decimal") != null) {
            return Character.toString(Integer.parseInt(escape.group("decimal")));
        }
        return NAMED.getOrDefault(escape.group(), escape.group().substring(1));
    }
}
