package dev.penstock.connector.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.connector.file.StorePaths;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Finds and reads the files that describe a table. */
final class MetadataFiles {
    static final String FOLDER = "metadata";

    private static final int MOST_BYTES = 64 << 20;

    private static final String ENDING = "(\\.gz)?\\.metadata\\.json(\\.gz)?";
    private static final Pattern COMMITTED_BY_NAME = Pattern.compile("v(\\d{1,18})" + ENDING);
    private static final Pattern COMMITTED_BY_CATALOG = Pattern.compile("(\\d{1,18})-.*?" + ENDING);

    private MetadataFiles() {}

    /**
     * The metadata file that a path stands for. Giving a file the name {@code v3.metadata.json} is what commits it. A
     * catalog's files are written before they are committed, and stay if that fails, so the newest may never have counted.
     */
    static String current(FileStore store, String path, boolean trustNewest) {
        if (path.endsWith(".json") || path.endsWith(".json.gz")) {
            return path;
        }
        String folder = StorePaths.join(path, FOLDER);
        List<String> names = store.list(folder).stream()
                .map(StoredFile::path)
                .filter(file -> StorePaths.parent(file).equals(folder))
                .map(StorePaths::name)
                .toList();
        List<String> byName = newest(names, COMMITTED_BY_NAME);
        List<String> byCatalog = newest(names, COMMITTED_BY_CATALOG);
        // Files of both kinds mean that a catalog has taken the table over.
        List<String> newest = byCatalog.isEmpty() ? byName : byCatalog;
        if (newest.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.NOT_FOUND,
                    "There is no Iceberg table at " + path + ": it has no metadata folder with metadata files. Give the"
                            + " table's folder, or the path of a .metadata.json file.");
        }
        if (newest.size() == 1 && (byCatalog.isEmpty() || trustNewest)) {
            return StorePaths.join(folder, newest.get(0));
        }
        return hinted(store, folder, names)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.INVALID_REQUEST,
                        "Only its catalog knows which metadata file of the Iceberg table " + path
                                + " is committed. Read the table through an iceberg connection, or name a file, such as "
                                + StorePaths.join(folder, newest.get(0))
                                + (newest.size() == 1
                                        ? ", or pass newest_metadata := true to take the newest, committed or not."
                                        : ". There are " + newest.size() + " of its number.")));
    }

    private static List<String> newest(List<String> names, Pattern form) {
        TreeMap<Long, List<String>> byNumber = new TreeMap<>();
        for (String name : names) {
            Matcher parts = form.matcher(name);
            if (parts.matches()) {
                byNumber.computeIfAbsent(Long.valueOf(parts.group(1)), number -> new ArrayList<>())
                        .add(name);
            }
        }
        return byNumber.isEmpty() ? List.of() : byNumber.lastEntry().getValue();
    }

    /** Some writers note a catalog's current file by name in {@code version-hint.text}. */
    private static Optional<String> hinted(FileStore store, String folder, List<String> names) {
        if (!names.contains("version-hint.text")) {
            return Optional.empty();
        }
        String hint = new String(read(store, StorePaths.join(folder, "version-hint.text")), UTF_8).strip();
        return names.stream()
                .filter(name -> name.equals(hint) || name.matches(Pattern.quote(hint) + ENDING))
                .findFirst()
                .map(name -> StorePaths.join(folder, name));
    }

    /** The whole of a metadata file, a manifest or a list of manifests. */
    static byte[] read(FileStore store, String path) {
        boolean zipped = path.endsWith(".gz.metadata.json") || path.endsWith(".json.gz");
        try (InputStream stored = store.open(path, 0);
                InputStream content = zipped ? new GZIPInputStream(stored) : stored) {
            return readAll(content, path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] readAll(InputStream content, String what) throws IOException {
        byte[] bytes = content.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw new PenstockException(
                    ErrorCode.TOO_LARGE,
                    what + " is larger than " + (MOST_BYTES >> 20)
                            + " MiB. Have the table's owner expire its snapshots and rewrite its manifests.");
        }
        return bytes;
    }
}
