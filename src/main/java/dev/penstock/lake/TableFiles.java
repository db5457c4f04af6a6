package dev.penstock.lake;

import static java.util.Objects.requireNonNull;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Folders;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Work;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one lake table, for Iceberg and for the engine. New files go to a local staging folder under the names
 * that they will have, so a table can be read as it would be before any of it is in the lake.
 */
final class TableFiles implements FileIO {
    private final transient FileStore store;
    private final String folder;
    private final transient @Nullable Path staging;

    TableFiles(FileStore store, String folder, @Nullable Path staging) {
        this.store = store;
        this.folder = folder;
        this.staging = staging;
    }

    String folder() {
        return folder;
    }

    TableFiles stagedIn(Path local) {
        return new TableFiles(store, folder, Folders.create(local));
    }

    String location() {
        return store.location(folder);
    }

    String location(String name) {
        return location() + "/" + name;
    }

    /** Only the name counts, so a lake that was moved or restored elsewhere still opens. */
    String pathOf(String location) {
        return folder + "/" + nameOf(location);
    }

    /** Where to write the file that will have this location. */
    Path stagingPath(String location) {
        return requireNonNull(staging).resolve(nameOf(location));
    }

    Path localCopy(String location, Work work) {
        return staged(location)
                .orElseGet(() -> store.localCopy(
                        store.stat(pathOf(location))
                                .orElseThrow(() -> new PenstockException(
                                        ErrorCode.NOT_FOUND, "The lake has lost the file " + pathOf(location) + ".")),
                        work));
    }

    /** Moves the staged files into the lake, durably. Nothing refers to them until the catalog does. */
    void publish(ExecutorService threads, Consumer<String> onEachPath) {
        try (Stream<Path> staged = Files.list(requireNonNull(staging))) {
            CompletableFuture.allOf(staged.filter(Files::isRegularFile).toList().stream()
                            .map(file -> {
                                String path = pathOf(file.getFileName().toString());
                                onEachPath.accept(path);
                                return CompletableFuture.runAsync(() -> store.put(path, file), threads);
                            })
                            .toArray(CompletableFuture[]::new))
                    .join();
        } catch (IOException | CompletionException e) {
            throw PenstockException.from(e);
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        Optional<Path> staged = staged(location);
        try (InputStream content =
                staged.isPresent() ? Files.newInputStream(staged.get()) : store.open(pathOf(location), 0)) {
            return new InMemoryInputFile(location, content.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public OutputFile newOutputFile(String location) {
        OutputFile local =
                org.apache.iceberg.Files.localOutput(stagingPath(location).toFile());
        return new OutputFile() {
            @Override
            public PositionOutputStream create() {
                return local.create();
            }

            @Override
            public PositionOutputStream createOrOverwrite() {
                return local.createOrOverwrite();
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public InputFile toInputFile() {
                return newInputFile(location);
            }
        };
    }

    /** Only a staged file is deleted here. One in the lake may be in use, and is left to the sweep. */
    @Override
    public void deleteFile(String location) {
        staged(location).ifPresent(file -> file.toFile().delete());
    }

    private Optional<Path> staged(String location) {
        return Optional.ofNullable(staging)
                .map(local -> local.resolve(nameOf(location)))
                .filter(Files::exists);
    }

    private static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
