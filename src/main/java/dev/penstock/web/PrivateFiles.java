package dev.penstock.web;

import static java.util.Objects.requireNonNull;

import com.google.common.io.BaseEncoding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;

/** Files and folders that only their owner can read. */
public final class PrivateFiles {
    private static final SecureRandom RANDOM = new SecureRandom();

    private PrivateFiles() {}

    /** Unguessable text that is safe in a URL, a shell and a header. */
    public static String randomText(int bytes) {
        byte[] random = new byte[bytes];
        RANDOM.nextBytes(random);
        return BaseEncoding.base32().lowerCase().omitPadding().encode(random);
    }

    /** Creates the folder if it is absent, and gives its real path. */
    public static Path folder(Path folder) {
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
                Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
            }
            return folder.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The secret in the file, which is generated if the file is absent. */
    public static String secret(Path file) {
        try {
            if (!Files.exists(file)) {
                write(file, randomText(25));
            }
            return ServerLog.masked(Files.readString(file).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes one line, whole and durably: a secret that is lost in a crash takes what it protects with it. */
    public static void write(Path file, String line) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Path draft = Files.createTempFile(folder, ".draft", "");
        Files.writeString(draft, line + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }
}
