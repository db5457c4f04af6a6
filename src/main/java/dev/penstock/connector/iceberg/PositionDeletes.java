package dev.penstock.connector.iceberg;

import dev.penstock.connector.format.FileScan;
import dev.penstock.connector.format.parquet.ParquetFiles;
import dev.penstock.lake.LiveFile;
import dev.penstock.spi.Sql;
import dev.penstock.spi.Work;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;

/** The rows that delete files and deletion vectors name by their place in a data file. */
final class PositionDeletes {
    private final IcebergTable table;
    private final FileRows rows;
    private final Work work;

    PositionDeletes(IcebergTable table, FileRows rows, Work work) {
        this.table = table;
        this.rows = rows;
        this.work = work;
    }

    /** A query for each deleted row's {@link LiveFile#number} and position, if the files have any. */
    Optional<String> of(List<LiveFile> files) {
        List<String> queries = new ArrayList<>();
        DeleteFileSet deletes = DeleteFileSet.create();
        List<LiveFile> withVectors = new ArrayList<>();
        List<LiveFile> withFiles = new ArrayList<>();
        for (LiveFile file : files) {
            List<DeleteFile> own = deletesOf(file);
            if (own.stream().anyMatch(ContentFileUtil::isDV)) {
                withVectors.add(file);
            } else if (!own.isEmpty()) {
                withFiles.add(file);
                deletes.addAll(own);
            }
        }
        if (!withFiles.isEmpty()) {
            queries.add(inFiles(withFiles, List.copyOf(deletes)));
        }
        if (!withVectors.isEmpty()) {
            queries.add(inVectors(withVectors));
        }
        return queries.isEmpty() ? Optional.empty() : Optional.of(FileScan.union(queries));
    }

    /** One vector, or any number of files: Iceberg's planning leaves out those that a vector has replaced. */
    private static List<DeleteFile> deletesOf(LiveFile file) {
        return file.deletes().stream()
                .filter(deletes -> deletes.content() == FileContent.POSITION_DELETES)
                .toList();
    }

    /** A file that was removed and added again is not bound by the deletes of its first life. */
    private String inFiles(List<LiveFile> files, List<DeleteFile> deletes) {
        return """
                SELECT number, position FROM (%s) deletes(location, position, sequence)
                JOIN (VALUES %s) data(location, number, sequence)
                ON deletes.location = data.location AND deletes.sequence >= data.sequence""".formatted(
                        rows.select(
                                deletes,
                                group -> List.of(
                                        group.projection().column(MetadataColumns.DELETE_FILE_PATH),
                                        group.projection().column(MetadataColumns.DELETE_FILE_POS),
                                        group.perFile(DeleteFile::dataSequenceNumber))),
                        Sql.each(
                                files,
                                file -> "(%s, %s, %s)"
                                        .formatted(
                                                Sql.text(file.data().location()),
                                                file.number(),
                                                file.data().dataSequenceNumber())));
    }

    private String inVectors(List<LiveFile> files) {
        String deleted = new ParquetFiles(table.storage().store(), false, work)
                .deletedRows(
                        files.size(), i -> positions(deletesOf(files.get(i)).get(0)));
        return "SELECT " + files.stream().map(LiveFile::number).toList() + "[CAST(file AS BIGINT) + 1], \"row\" FROM "
                + deleted;
    }

    private long[] positions(DeleteFile vector) {
        String path = table.stored(vector, FileFormat.PUFFIN).path();
        return IcebergTable.reading(table.name(), () -> {
            try (InputStream content = table.storage().store().open(path, vector.contentOffset())) {
                LongStream.Builder positions = LongStream.builder();
                PositionDeleteIndex.deserialize(
                                content.readNBytes(Math.toIntExact(vector.contentSizeInBytes())), vector)
                        .forEach(positions);
                return positions.build().toArray();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
