package dev.penstock.spi;

import java.time.Instant;

/**
 * A file in a {@link FileStore}.
 *
 * @param path relative to the store's root, with forward slashes
 * @param version text that changes whenever the content does
 */
public record StoredFile(String path, long size, Instant modified, String version) {}
