package dev.penstock.connector.iceberg;

import dev.penstock.connector.file.StorePaths;
import dev.penstock.spi.Cancellation;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.StoredFile;
import java.util.Optional;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** The files that a table's metadata names. Every address goes through the store, so none can lead outside its root. */
final class TableStorage implements FileIO {
    /** A table that was copied: its metadata still has the old address, and the files are now in this folder. */
    record Move(String from, String folder) {}

    private final String table;
    private final transient FileStore store;
    private final transient Optional<Move> move;
    private final transient Cancellation cancellation;

    TableStorage(String table, FileStore store, Optional<Move> move, Cancellation cancellation) {
        this.table = table;
        this.store = store;
        this.move = move;
        this.cancellation = cancellation;
    }

    FileStore store() {
        return store;
    }

    StoredFile find(String location) {
        String path = pathOf(location);
        return store.stat(path).orElseThrow(() -> lost(path));
    }

    private String pathOf(String location) {
        return StorePaths.clean(move.filter(moved -> location.startsWith(moved.from() + "/"))
                .map(moved -> StorePaths.join(
                        moved.folder(), location.substring(moved.from().length() + 1)))
                .or(() -> store.pathOf(location))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.FORBIDDEN,
                        "The Iceberg table " + table + " names the file " + location
                                + ", which is outside the connection's root.")));
    }

    private PenstockException lost(String path) {
        return new PenstockException(
                ErrorCode.NOT_FOUND,
                "The Iceberg table " + table + " has lost the file " + path
                        + ". Expiring a snapshot removes the files that only it needs.");
    }

    @Override
    public InputFile newInputFile(String location) {
        cancellation.check();
        String path = pathOf(location);
        try {
            return new InMemoryInputFile(location, MetadataFiles.read(store, path));
        } catch (PenstockException e) {
            throw e.code() == ErrorCode.NOT_FOUND ? lost(path) : e;
        }
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("An outside Iceberg table is only read.");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("An outside Iceberg table is only read.");
    }
}
