package dev.penstock.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.InvalidProjectException;
import dev.penstock.spi.Location;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Problem;
import dev.penstock.spi.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The files of one project version, by their path from the project's root. */
public final class ProjectFiles {
    public static final int MOST_FILES = 10_000;
    public static final int MOST_BYTES = 100 << 20;
    public static final int MOST_TEXT_BYTES = 1 << 20;
    private static final int LONGEST_PATH = 400;

    private final SortedMap<String, byte[]> files = new TreeMap<>();

    public ProjectFiles(Map<String, byte[]> contents) {
        checkSize(
                contents.size(),
                contents.values().stream().mapToLong(bytes -> bytes.length).sum());
        contents.forEach((path, bytes) -> {
            if (files.put(normalize(path), bytes) != null) {
                throw new InvalidProjectException(
                        List.of(Problem.at(Location.startOf(path), "The project has this file twice.")));
            }
        });
    }

    public static ProjectFiles ofText(Map<String, String> texts) {
        Map<String, byte[]> contents = new HashMap<>();
        texts.forEach((path, text) -> {
            if (text == null) {
                throw new PenstockException(ErrorCode.INVALID_REQUEST, "The file " + path + " has no text.");
            }
            contents.put(path, text.getBytes(UTF_8));
        });
        return new ProjectFiles(contents);
    }

    /** Reads a zip of a project's folder, or of that folder's contents. Hidden files are left out. */
    public static ProjectFiles ofZip(InputStream zip) {
        Map<String, byte[]> contents = new HashMap<>();
        long total = 0;
        int count = 0;
        try (ZipInputStream entries = new ZipInputStream(zip)) {
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                byte[] bytes =
                        ByteStreams.limit(entries, MOST_BYTES - total + 1).readAllBytes();
                total += bytes.length;
                checkSize(entry.isDirectory() ? count : ++count, total);
                if (!entry.isDirectory() && !isHidden(normalize(entry.getName()))) {
                    contents.put(normalize(entry.getName()), bytes);
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new PenstockException(ErrorCode.INVALID_REQUEST, "The zip cannot be read: " + e.getMessage(), e);
        }
        if (count == 0) {
            throw new PenstockException(ErrorCode.INVALID_REQUEST, "The body is not a zip, or the zip holds no files.");
        }
        return new ProjectFiles(withoutWrappingFolder(contents));
    }

    /** Whether a path belongs to version control, an editor or the operating system, and not to the project. */
    public static boolean isHidden(String path) {
        return Stream.of(path.split("/"))
                .anyMatch(part -> part.startsWith(".") || part.startsWith("~$") || part.equals("__MACOSX"));
    }

    public Set<String> paths() {
        return Collections.unmodifiableSet(files.keySet());
    }

    public boolean has(String path) {
        return files.containsKey(path);
    }

    /** The content, which the caller must not change. */
    public byte[] bytes(String path) {
        byte[] bytes = files.get(path);
        if (bytes == null) {
            throw new PenstockException(
                    ErrorCode.NOT_FOUND,
                    "The project has no file " + path + "." + Suggestions.didYouMean(path, paths()));
        }
        return bytes;
    }

    /** The content of a source file, without a byte-order mark. */
    public String text(String path) {
        byte[] bytes = bytes(path);
        if (bytes.length > MOST_TEXT_BYTES) {
            throw new PenstockException(
                    ErrorCode.TOO_LARGE, Location.startOf(path), "A source file may have at most 1 MiB.");
        }
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new PenstockException(
                    ErrorCode.INVALID_PROJECT, Location.startOf(path), "The file is not UTF-8 text. Save it as UTF-8.");
        }
    }

    public String digest(String path) {
        return Hashing.sha256().hashBytes(bytes(path)).toString();
    }

    private static Map<String, byte[]> withoutWrappingFolder(Map<String, byte[]> contents) {
        Set<String> tops = contents.keySet().stream()
                .map(path -> path.substring(0, path.indexOf('/') + 1))
                .collect(Collectors.toSet());
        String top = tops.stream().findFirst().orElse("");
        if (tops.size() != 1 || Set.of("", "models/", "lib/", "functions/").contains(top)) {
            return contents;
        }
        return contents.entrySet().stream()
                .collect(Collectors.toMap(file -> file.getKey().substring(top.length()), Map.Entry::getValue));
    }

    private static void checkSize(int count, long bytes) {
        if (count > MOST_FILES || bytes > MOST_BYTES) {
            throw new PenstockException(
                    ErrorCode.TOO_LARGE,
                    "A project may have at most 10,000 files and 100 MiB. Read large data through a connection.");
        }
    }

    private static String normalize(String given) {
        String path = given.replace('\\', '/').replaceFirst("^\\./", "");
        boolean leaves = Stream.of(path.split("/", -1))
                .anyMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
        if (leaves
                || path.length() > LONGEST_PATH
                || path.contains(":")
                || path.chars().anyMatch(Character::isISOControl)) {
            throw new InvalidProjectException(
                    List.of(
                            Problem.at(
                                    Location.startOf(given),
                                    "A path must stay inside the project, such as models/raw/users.sql, and have at most 400 characters.")));
        }
        return path;
    }
}
