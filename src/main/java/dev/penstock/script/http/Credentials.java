package dev.penstock.script.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.script.standard.Urls;
import java.net.URI;
import java.util.Base64;
import java.util.Map;

/** Where a request's {@code Authorization} header comes from. */
public sealed interface Credentials {
    /** The header's whole value. */
    record Fixed(String header) implements Credentials {
        public static Fixed basic(String user, String password) {
            return new Fixed("Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
        }

        public static Fixed bearer(String token) {
            return new Fixed("Bearer " + token.strip());
        }

        @Override
        public String toString() {
            return "credentials";
        }
    }

    /**
     * An OAuth 2 client that gets tokens with its own credentials.
     *
     * @param fields more of the token request's form, such as {@code scope}
     * @param granted whether an administrator chose the URL, so that it may be a private one
     */
    record OAuthClient(URI tokenUrl, String id, String secret, Map<String, String> fields, boolean granted)
            implements Credentials {
        /** RFC 6749 has both parts form-encoded first. */
        Fixed basic() {
            return Fixed.basic(Urls.escape(id), Urls.escape(secret));
        }

        @Override
        public String toString() {
            return "OAuth client " + id;
        }
    }
}
