package dev.penstock.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ascii;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.penstock.engine.Session;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.StoredFile;
import dev.penstock.spi.TableName;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** All projects' Iceberg tables: their files in one store, and their catalog. */
public final class Lake {
    private static final int UPLOAD_THREADS = 8;
    private static final int LONGEST_FOLDER_NAME = 60;

    private final FileStore store;
    private final Optional<Path> localRoot;
    private final Retention retention;
    private final LakeCatalog catalog;
    private final Holds holds;
    private final String identity;
    private final ExecutorService uploads = Executors.newFixedThreadPool(
            UPLOAD_THREADS,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("lake-%d").build());
    private final Cache<String, TableMetadata> metadata = Caffeine.newBuilder()
            .maximumWeight(200_000)
            .<String, TableMetadata>weigher((location, table) -> 10
                    + 10 * table.snapshots().size()
                    + table.schema().columns().size())
            .build();

    /** The local root is the store's folder, if the engine reads its files in place. */
    public Lake(DataSource database, FileStore store, Optional<Path> localRoot, Retention retention) {
        Statements statements = new Statements(database);
        this.store = store;
        this.localRoot = localRoot;
        this.retention = retention;
        this.catalog = new LakeCatalog(statements);
        this.holds = new Holds(statements);
        this.identity = statements
                .run("SELECT id FROM lake_identity", row -> row.getString(1))
                .get(0);
        holds.announce();
    }

    public LakeCatalog catalog() {
        return catalog;
    }

    public Holds holds() {
        return holds;
    }

    /** The folder that the engine must be able to read for a project's tables, if there is one. */
    public Optional<Path> folderOf(String project) {
        return localRoot.map(root -> root.resolve(project));
    }

    public String newFolder(String project, TableName name) {
        String readable = Ascii.truncate(name.toString().replaceAll("[^\\w.-]", "_"), LONGEST_FOLDER_NAME, "");
        return project + "/" + readable + "-" + identity + "-"
                + UUID.randomUUID().toString().substring(24);
    }

    /** The entry's table, if it is one that the lake stores. */
    public Optional<LakeTable> open(CatalogEntry entry) {
        if (!(entry.content() instanceof Content.Stored stored)) {
            return Optional.empty();
        }
        TableFiles files = new TableFiles(store, entry.folder(), null);
        TableMetadata table = metadata.get(stored.metadata(), location -> TableMetadataParser.read(files, location));
        return Optional.of(new LakeTable(files, table, table.currentSnapshot(), entry.columns(), stored.version()));
    }

    /** The table as an earlier load left it, unless that snapshot has expired. */
    public Optional<LakeTable> open(CatalogEntry entry, HistoryEntry past) {
        return open(entry).map(table -> {
            Snapshot snapshot = past.revision() == entry.revision()
                    ? table.snapshot()
                    : table.metadata().snapshot(past.snapshot());
            return snapshot == null
                    ? null
                    : new LakeTable(
                            table.files(), table.metadata(), snapshot, past.columns(), "snapshot " + past.snapshot());
        });
    }

    /** Begins a change to a table, or its first write. The staging folder must be one that the session can write. */
    public TableWrite write(String folder, Optional<LakeTable> base, Session session, Path staging) {
        return new TableWrite(this, session, new TableFiles(store, folder, null).stagedIn(staging), base.orElse(null));
    }

    /** Makes the table what an earlier load left, its cursor included. The caller must have a hold. */
    public CatalogEntry restore(
            Connection transaction, String project, CatalogEntry entry, HistoryEntry past, Session session) {
        LakeTable earlier = open(entry, past)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_FOUND, "That snapshot of " + entry.name() + " has expired."));
        TableWrite write = write(entry.folder(), open(entry), session, session.scratch());
        write.restore(earlier);
        return catalog.commit(
                transaction,
                project,
                new CatalogEntry(
                        entry.folder(),
                        entry.name(),
                        entry.revision(),
                        write.publish(),
                        past.columns(),
                        past.rows(),
                        past.state(),
                        entry.updatedAt()),
                null);
    }

    LakeTable publish(LakeTable staged, TableFiles files, Consumer<String> onEachPath) {
        String location = files.location(
                "%05d-%s.metadata.json".formatted(staged.metadata().lastSequenceNumber(), UUID.randomUUID()));
        TableMetadataParser.write(staged.metadata(), files.newOutputFile(location));
        files.publish(uploads, onEachPath);
        TableMetadata written = TableMetadata.buildFrom(staged.metadata())
                .discardChanges()
                .withMetadataLocation(location)
                .build();
        metadata.put(location, written);
        Optional.ofNullable(staged.metadata().previousFiles())
                .orElse(List.of())
                .forEach(previous -> metadata.invalidate(previous.file()));
        return new LakeTable(files, written, written.currentSnapshot(), staged.columns(), staged.version());
    }

    void delete(Collection<String> paths) {
        paths.forEach(store::delete);
    }

    Retention retention() {
        return retention;
    }

    /** The paths of all files in folders that this installation made, by folder. */
    Map<String, Set<String>> listFiles() {
        Pattern own = Pattern.compile("[^/]+/[^/]*-" + identity + "-[0-9a-f]{12}/[^/]+");
        return store.list("").stream()
                .map(StoredFile::path)
                .filter(own.asMatchPredicate())
                .collect(Collectors.groupingBy(path -> path.substring(0, path.lastIndexOf('/')), Collectors.toSet()));
    }
}
