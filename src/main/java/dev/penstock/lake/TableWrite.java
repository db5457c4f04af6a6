package dev.penstock.lake;

import static java.util.Objects.requireNonNull;

import dev.penstock.engine.Session;
import dev.penstock.spi.Column;
import dev.penstock.spi.Json;
import dev.penstock.spi.Relation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** A change to one lake table, staged on local disk. It can be read as it stands, and nobody else sees it before it is published. */
public final class TableWrite {
    private final Lake lake;
    private final Session session;
    private final TableFiles files;
    private final FileWriter writer;
    private final List<String> published = new CopyOnWriteArrayList<>();
    private final List<DataFile> added = new ArrayList<>();
    private @Nullable LakeTable table;
    private boolean changed;
    private long bytesWritten;

    TableWrite(Lake lake, Session session, TableFiles files, @Nullable LakeTable base) {
        this.lake = lake;
        this.session = session;
        this.files = files;
        this.writer = new FileWriter(session, files);
        this.table = base;
    }

    /** Whether stored files can stay as they are when the table takes these columns. */
    public static boolean canEvolve(List<Column> stored, List<Column> columns) {
        return stored.stream()
                .allMatch(old -> Column.find(columns, old.name())
                        .filter(column -> Shapes.readsAs(old.type(), column.type()))
                        .isPresent());
    }

    /** Puts these rows, with exactly their columns, in place of all others. */
    public void replace(Relation rows, Layout layout) {
        layout.check(rows.columns());
        // With no branch the new snapshot has no parent, so the old files need not even be listed.
        Draft draft = new Draft(
                files,
                table == null
                        ? Shapes.create(files.location(), rows.columns(), layout)
                        : Shapes.reshape(
                                TableMetadata.buildFrom(table.metadata())
                                        .removeRef(SnapshotRef.MAIN_BRANCH)
                                        .build(),
                                rows.columns(),
                                layout));
        added.addAll(writeData(rows, draft));
        AppendFiles append = draft.table().newFastAppend();
        added.forEach(append::appendFile);
        commit(append, draft, rows.columns(), UUID.randomUUID().toString())
                .remember(IntStream.range(0, added.size())
                        .mapToObj(i -> new LiveFile(i, added.get(i), List.of()))
                        .toList());
    }

    /**
     * Adds rows, whose columns the table takes, and deletes others. A change that changes nothing makes no snapshot.
     *
     * @param deletes a table of the {@link FileReader#ROW} values of stored rows, each once
     */
    public void change(Relation inserts, Optional<Relation> deletes, Layout layout) {
        LakeTable base = table();
        layout.check(inserts.columns());
        Draft draft = new Draft(files, Shapes.reshape(base.metadata(), inserts.columns(), layout));
        added.addAll(writeData(inserts, draft));
        Map<LiveFile, Long> touched = deletes.map(this::countByFile).orElse(Map.of());
        if (!touched.isEmpty()) {
            RowDelta delta = draft.table().newRowDelta();
            added.forEach(delta::addRows);
            touched.forEach((file, count) -> delete(file, count, deletes.orElseThrow(), delta, draft));
            commit(delta, draft, inserts.columns(), UUID.randomUUID().toString());
        } else if (!added.isEmpty()
                || !inserts.columns().equals(base.columns())
                || !Shapes.sameLayout(draft.current(), base.metadata())) {
            AppendFiles append = draft.table().newAppend();
            added.forEach(append::appendFile);
            commit(append, draft, inserts.columns(), UUID.randomUUID().toString());
        }
    }

    /** The rows that this write added. */
    public Relation addedRows() {
        return table().reader(session)
                .rows(
                        added.stream()
                                .map(data -> new LiveFile(0, data, List.of()))
                                .toList(),
                        table().columns());
    }

    public long addedRowCount() {
        return added.stream().mapToLong(DataFile::recordCount).sum();
    }

    public long bytesWritten() {
        return bytesWritten;
    }

    /** The table as it would be published. */
    public LakeTable table() {
        return requireNonNull(table);
    }

    /** Moves the staged files into the lake, and gives what the catalog must then point to. */
    public Content.Stored publish() {
        if (changed) {
            compact(Compaction.AS_IT_GROWS);
            expire();
            table = lake.publish(table(), files, published::add);
        }
        return new Content.Stored(
                table().metadata().metadataFileLocation(), table().snapshot().snapshotId(), table().version());
    }

    /** Removes what was published. Only for when the catalog is known not to point to it. */
    public void discard() {
        lake.delete(published);
    }

    boolean isChanged() {
        return changed;
    }

    void compact(Compaction policy) {
        LakeTable base = table();
        List<LiveFile> picked = policy.pick(base.liveFiles());
        if (picked.isEmpty()) {
            return;
        }
        Draft draft = new Draft(files, base.metadata());
        RewriteFiles rewrite =
                draft.table().newRewrite().validateFromSnapshot(base.snapshot().snapshotId());
        for (LiveFile file : picked) {
            rewrite.deleteFile(file.data());
            file.deletes().forEach(rewrite::deleteFile);
        }
        writeData(base.reader(session).rows(picked, base.columns()), draft).forEach(rewrite::addFile);
        commit(rewrite, draft, base.columns(), base.version());
    }

    void expire() {
        Set<Long> expired = lake.retention().expired(table().metadata(), Instant.now());
        if (!expired.isEmpty()) {
            advance(
                    TableMetadata.buildFrom(table().metadata())
                            .removeSnapshots(expired)
                            .build(),
                    table().columns(),
                    table().version());
        }
    }

    /** Makes an earlier snapshot of the same table the current one again. */
    void restore(LakeTable earlier) {
        Draft draft = new Draft(files, table().metadata());
        draft.update(metadata -> metadata.setCurrentSchema(earlier.snapshot().schemaId())
                .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                .setDefaultSortOrder(SortOrder.unsorted())
                .setProperties(Map.of(Shapes.COLUMNS, Json.MAPPER.writeValueAsString(earlier.columns())))
                .setBranchSnapshot(earlier.snapshot().snapshotId(), SnapshotRef.MAIN_BRANCH));
        // A snapshot of its own, so that the restored state is kept as long as any other of today's.
        commit(
                draft.table().newFastAppend(),
                draft,
                earlier.columns(),
                UUID.randomUUID().toString());
    }

    private Map<LiveFile, Long> countByFile(Relation deletes) {
        Map<LiveFile, Long> counts = new IdentityHashMap<>();
        session.query("SELECT %s >> %d, count(*) FROM %s GROUP BY 1"
                        .formatted(FileReader.ROW.quoted(), FileReader.POSITION_BITS, deletes.from()))
                .forEach(row ->
                        counts.put(table().liveFiles().get(Integer.parseInt(row.get(0))), Long.valueOf(row.get(1))));
        return counts;
    }

    /** A file's new delete file takes in its old one, so that a read never meets more than one. */
    private void delete(LiveFile file, long count, Relation deletes, RowDelta delta, Draft draft) {
        file.deletes().forEach(delta::removeDeletes);
        if (count + file.deletedRows() == file.data().recordCount()) {
            delta.removeRows(file.data());
            return;
        }
        long first = (long) file.number() << FileReader.POSITION_BITS;
        String rows = deletes.where("%s BETWEEN %d AND %d"
                        .formatted(
                                FileReader.ROW.quoted(),
                                first,
                                first + file.data().recordCount()))
                .select(List.of(FileReader.ROW))
                .sql();
        DeleteFile written = writer.writeDeletes(
                file,
                file.deletes().isEmpty()
                        ? rows
                        : rows + " UNION ALL " + table().reader(session).deletedRows(List.of(file)),
                draft.current());
        bytesWritten += written.fileSizeInBytes();
        delta.addDeletes(written);
    }

    private List<DataFile> writeData(Relation rows, Draft draft) {
        List<DataFile> written = writer.writeData(rows, draft.current());
        bytesWritten += written.stream().mapToLong(DataFile::fileSizeInBytes).sum();
        return written;
    }

    private LakeTable commit(SnapshotUpdate<?> update, Draft draft, List<Column> columns, String version) {
        if (update instanceof RowDelta delta) {
            // The catalog's compare-and-set finds conflicts. Iceberg's own search would read the table's whole history.
            delta.validateFromSnapshot(table().snapshot().snapshotId());
        }
        update.scanManifestsWith(LiveFile.SAME_THREAD);
        update.writeManifestsWith(LiveFile.SAME_THREAD, 1);
        update.commit();
        return advance(draft.current(), columns, version);
    }

    private LakeTable advance(TableMetadata metadata, List<Column> columns, String version) {
        changed = true;
        table = new LakeTable(files, metadata, metadata.currentSnapshot(), columns, version);
        return table;
    }
}
