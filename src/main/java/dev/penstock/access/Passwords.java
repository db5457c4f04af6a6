package dev.penstock.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.Optional;
import org.springframework.security.crypto.bcrypt.BCrypt;

/** Hashes passwords with bcrypt. It reads only 72 bytes, so it is given a digest of the whole password. */
final class Passwords {
    private static final int SHORTEST = 10;
    private static final int LONGEST = 1000;

    private Passwords() {}

    static String checkStrength(String password) {
        if (password.length() < SHORTEST || password.length() > LONGEST) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST, "A password must have " + SHORTEST + " to " + LONGEST + " characters.");
        }
        return password;
    }

    static String hash(String password) {
        return BCrypt.hashpw(digest(password), BCrypt.gensalt());
    }

    /** Takes as long with no hash as with one, so that the time does not tell which names exist. */
    static boolean matches(String password, Optional<String> hash) {
        if (hash.isEmpty()) {
            hash(password);
            return false;
        }
        return BCrypt.checkpw(digest(password), hash.get());
    }

    private static String digest(String password) {
        return Hashing.sha256().hashString(password, UTF_8).toString();
    }
}
