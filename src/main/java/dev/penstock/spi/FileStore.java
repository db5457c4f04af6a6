package dev.penstock.spi;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Files under one root, on disk or in a bucket. Paths are relative, with forward slashes; one that would leave the root
 * is refused. Safe for several threads at once.
 */
public interface FileStore extends Link {
    /** The absolute address that another program would use: a local path or an {@code s3://} address. */
    String location(String path);

    /** The path of an absolute address, or nothing if it lies outside the root. */
    Optional<String> pathOf(String location);

    /** Every file below the folder, at any depth, in path order. An absent folder has none. */
    List<StoredFile> list(String folder);

    Optional<StoredFile> stat(String path);

    /** The content from an offset on; {@code NOT_FOUND} if there is no such file. */
    InputStream open(String path, long offset);

    /** The file where the engine can read it until the work ends: in place if it is local, or else a copy. */
    Path localCopy(StoredFile file, Work work);

    /** Moves a local file to the path, replacing what is there. It appears whole or not at all, and is durable on return. */
    void put(String path, Path file);

    /** As {@link #put}, but changes nothing and gives false if the path is taken. */
    boolean putIfAbsent(String path, Path file);

    /** Does nothing if there is no such file. */
    void delete(String path);
}
