package dev.penstock.connector.file;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.StoredFile;
import dev.penstock.spi.Work;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Files under a local folder. A link is followed only as long as it stays under that folder. */
final class LocalStore implements FileStore {
    private static final String STAGING = ".penstock-staging-";

    private final Path root;
    private final Path realRoot;

    LocalStore(Path root) {
        this.root = root;
        this.realRoot = real(root);
    }

    /** The path with its links followed, as far as it exists. */
    static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            Path parent = path.getParent();
            return parent == null ? path : real(parent).resolve(path.getFileName());
        }
    }

    @Override
    public void test() {
        if (!Files.isDirectory(root) || !Files.isReadable(root)) {
            throw new PenstockException(ErrorCode.NOT_FOUND, root + " is not a folder that the server can read.");
        }
    }

    @Override
    public String location(String path) {
        return root.resolve(StorePaths.clean(path)).toString();
    }

    @Override
    public Optional<String> pathOf(String location) {
        String local = location.replaceFirst("^file:/+", "/");
        if (!local.startsWith("/") || local.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        Path path = Path.of(local).normalize();
        return Stream.of(root, realRoot)
                .filter(path::startsWith)
                .map(base -> base.relativize(path).toString())
                .findFirst();
    }

    @Override
    public List<StoredFile> list(String folder) {
        String clean = StorePaths.clean(folder);
        Path start = resolve(clean);
        List<StoredFile> files = new ArrayList<>();
        if (!Files.isDirectory(start)) {
            return files;
        }
        try {
            Files.walkFileTree(
                    start, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                            return leaves(directory) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                            if (!leaves(file) && !file.getFileName().toString().startsWith(STAGING)) {
                                describe(
                                                StorePaths.join(
                                                        clean,
                                                        start.relativize(file).toString()),
                                                file)
                                        .ifPresent(files::add);
                            }
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                            if (failure instanceof NoSuchFileException
                                    || failure instanceof FileSystemLoopException
                                    || file.endsWith("lost+found")
                                    || leaves(file)) {
                                return FileVisitResult.CONTINUE;
                            }
                            throw failure;
                        }
                    });
        } catch (IOException e) {
            throw failure("list", folder, e);
        }
        files.sort(Comparator.comparing(StoredFile::path));
        return files;
    }

    @Override
    public Optional<StoredFile> stat(String path) {
        String clean = StorePaths.clean(path);
        return describe(clean, resolve(clean));
    }

    @Override
    public InputStream open(String path, long offset) {
        Path file = resolve(StorePaths.clean(path));
        if (!Files.isRegularFile(file)) {
            throw StorePaths.missing(path);
        }
        try {
            return Channels.newInputStream(FileChannel.open(file).position(offset));
        } catch (IOException e) {
            throw failure("read", path, e);
        }
    }

    @Override
    public Path localCopy(StoredFile file, Work work) {
        // The link's own name is kept, because a reader may go by its ending.
        String clean = StorePaths.clean(file.path());
        resolve(clean);
        return root.resolve(clean);
    }

    @Override
    public void put(String path, Path file) {
        place(path, file, true);
    }

    @Override
    public boolean putIfAbsent(String path, Path file) {
        return place(path, file, false);
    }

    @Override
    public void delete(String path) {
        try {
            Path file = entry(path);
            if (!Files.isDirectory(file)) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw failure("delete", path, e);
        }
    }

    @Override
    public void close() {}

    private boolean place(String path, Path file, boolean replace) {
        Path target = entry(path);
        Path folder = requireNonNull(target.getParent());
        try {
            createDurably(folder);
            boolean placed;
            try {
                placed = publish(file, target, replace);
            } catch (AtomicMoveNotSupportedException otherFileSystem) {
                placed = publishCopy(file, target, replace);
            }
            sync(folder);
            return placed;
        } catch (IOException e) {
            throw failure("write", path, e);
        }
    }

    private static boolean publishCopy(Path file, Path target, boolean replace) throws IOException {
        Path staged = target.resolveSibling(STAGING + UUID.randomUUID());
        try {
            Files.copy(file, staged);
            return publish(staged, target, replace) && Files.deleteIfExists(file);
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    private static boolean publish(Path file, Path target, boolean replace) throws IOException {
        sync(file);
        if (replace) {
            Files.move(file, target, ATOMIC_MOVE);
            return true;
        }
        try {
            // Unlike a rename, a hard link fails if the name is taken.
            Files.createLink(target, file);
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (FileSystemException e) {
            throw new AtomicMoveNotSupportedException(null, null, e.getReason());
        }
        Files.delete(file);
        return true;
    }

    private static void createDurably(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            createDurably(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private Path resolve(String clean) {
        Path file = real(realRoot.resolve(clean));
        if (!file.startsWith(realRoot)) {
            throw StorePaths.outside(clean);
        }
        return file;
    }

    /** The folder entry of this name: to replace or delete a link leaves what it points at alone. */
    private Path entry(String path) {
        String clean = StorePaths.clean(path);
        if (clean.isEmpty()) {
            throw new PenstockException(ErrorCode.INVALID_REQUEST, "The connection's root is not a file.");
        }
        return resolve(StorePaths.parent(clean)).resolve(StorePaths.name(clean));
    }

    private boolean leaves(Path path) {
        return Files.isSymbolicLink(path) && !real(path).startsWith(realRoot);
    }

    private Optional<StoredFile> describe(String path, Path file) {
        try {
            Map<String, Object> attributes =
                    Files.readAttributes(file, "unix:isRegularFile,size,lastModifiedTime,ctime");
            if (!Boolean.TRUE.equals(attributes.get("isRegularFile"))) {
                return Optional.empty();
            }
            long size = (Long) requireNonNull(attributes.get("size"));
            FileTime modified = (FileTime) requireNonNull(attributes.get("lastModifiedTime"));
            // Unzipping and copying can keep a file's size and modification time; nothing can keep its change time.
            FileTime changed = (FileTime) requireNonNull(attributes.get("ctime"));
            return Optional.of(
                    new StoredFile(path, size, modified.toInstant(), size + "-" + changed.to(TimeUnit.NANOSECONDS)));
        } catch (IOException e) {
            if (e instanceof AccessDeniedException || Files.exists(file) && !(e instanceof NoSuchFileException)) {
                throw failure("read", path, e);
            }
            return Optional.empty();
        }
    }

    private PenstockException failure(String action, String path, IOException cause) {
        if (cause instanceof NoSuchFileException && action.equals("read")) {
            return StorePaths.missing(path);
        }
        PenstockException known = PenstockException.from(cause);
        if (known.code() != ErrorCode.INTERNAL) {
            return known;
        }
        String reason = cause instanceof AccessDeniedException
                ? "permission was denied for " + cause.getMessage()
                : cause instanceof FileAlreadyExistsException
                        ? cause.getMessage() + " is not a folder"
                        : String.valueOf(cause.getMessage());
        return new PenstockException(
                ErrorCode.REJECTED,
                "The server could not " + action + " " + path + ": " + reason.replace(realRoot + File.separator, "")
                        + ".",
                cause);
    }
}
