package dev.penstock.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The texts that give a secret away. Escapes are not among them, since {@link Unescaped} undoes those. */
final class Spellings {
    /** A shorter piece of an encoded secret would turn up by chance. */
    private static final int SHORTEST_ENCODED = 6;

    private Spellings() {}

    static Stream<String> of(String secret) {
        Stream<String> lines =
                secret.lines().map(String::strip).filter(line -> line.chars().anyMatch(Character::isLetterOrDigit));
        Stream<String> quoted =
                Stream.of(secret, secret.strip(), secret.replace("'", "''"), secret.replace("\"", "\"\""));
        // A secret that holds what looks like an escape has it undone along with the real ones around it.
        Stream<String> plain = Stream.concat(quoted, lines)
                .distinct()
                .flatMap(text -> Unescaped.readings(text).stream().map(Unescaped::text))
                .filter(text -> !text.isBlank());
        return Stream.concat(plain, encoded(secret.getBytes(UTF_8)));
    }

    private static Stream<String> encoded(byte[] secret) {
        Stream<String> base64 = IntStream.range(0, 3)
                .mapToObj(offset -> base64(secret, offset))
                .flatMap(List::stream)
                .flatMap(text -> Stream.of(text, text.replace('+', '-').replace('/', '_')));
        Stream<String> hex = Stream.of(
                HexFormat.of().formatHex(secret), HexFormat.of().withUpperCase().formatHex(secret));
        return Stream.concat(base64, hex).filter(text -> text.length() >= SHORTEST_ENCODED);
    }

    /** The secret's own digits where it starts so many bytes into a group of three: at the end of a text, and amid one. */
    private static List<String> base64(byte[] secret, int offset) {
        byte[] shifted = new byte[offset + secret.length];
        System.arraycopy(secret, 0, shifted, offset, secret.length);
        String digits = Base64.getEncoder().encodeToString(shifted);
        int first = (offset * 8 + 5) / 6;
        return List.of(digits.substring(first), digits.substring(first, Math.max(first, shifted.length * 8 / 6)));
    }
}
