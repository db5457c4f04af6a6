package dev.penstock.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import java.net.URLDecoder;
import java.util.stream.Stream;

/** The rules for a path under a connection's root, on disk and in a bucket alike. */
public final class StorePaths {
    private StorePaths() {}

    /** The path without empty or {@code .} parts; the root itself is the empty path. Refuses one that could leave it. */
    public static String clean(String path) {
        if (!staysInside(path)) {
            throw outside(path);
        }
        return Stream.of(path.split("/"))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .collect(joining("/"));
    }

    public static boolean staysInside(String path) {
        return !path.startsWith("/") && path.indexOf('\0') < 0 && !("/" + path + "/").contains("/../");
    }

    /** Whether the store's files are read in place, with nothing to fetch. */
    public static boolean isLocal(FileStore store) {
        return store.location("").startsWith("/");
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() ? name : folder + "/" + name;
    }

    /** The last part of a path. */
    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** All but the last part of a path. */
    public static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** Undoes percent-encoding. A plus, and a percent sign that starts no escape, stay as they are. */
    public static String unescape(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    public static PenstockException missing(String path) {
        return new PenstockException(ErrorCode.NOT_FOUND, "There is no file " + path + ".");
    }

    static PenstockException outside(String path) {
        return new PenstockException(
                ErrorCode.FORBIDDEN,
                "The path " + path + " leads outside the connection's root. Write it relative to the root,"
                        + " without .. or a link to another place.");
    }
}
