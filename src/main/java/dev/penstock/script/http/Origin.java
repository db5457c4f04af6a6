package dev.penstock.script.http;

import com.google.common.base.Ascii;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.net.URI;
import java.util.Objects;
import org.apache.hc.core5.net.URIBuilder;

/** A URL's scheme, host and port. Credentials that are meant for one origin go to no other. */
public record Origin(String scheme, String host, int port) {
    public static Origin of(URI url) {
        String scheme = Ascii.toLowerCase(Objects.toString(url.getScheme(), ""));
        // URI itself finds no host in a name with an underscore.
        URIBuilder parts = new URIBuilder(url);
        String host = Objects.toString(parts.getHost(), "");
        if (!(scheme.equals("http") || scheme.equals("https")) || host.isEmpty() || parts.getPort() > 65_535) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "A URL must start with http:// or https:// and a host. A script may give a path with connection=\"name\".");
        }
        return new Origin(scheme, Ascii.toLowerCase(host), parts.getPort() < 0 ? usualPort(scheme) : parts.getPort());
    }

    private static int usualPort(String scheme) {
        return scheme.equals("https") ? 443 : 80;
    }

    boolean hasUsualPort() {
        return port == usualPort(scheme);
    }

    /** A URL on this origin as a message may show it: without its user or its query, which may hold a key. */
    String describe(URI url) {
        return this + Objects.toString(url.getRawPath(), "");
    }

    @Override
    public String toString() {
        return scheme + "://" + (host.contains(":") ? "[" + host + "]" : host) + (hasUsualPort() ? "" : ":" + port);
    }
}
