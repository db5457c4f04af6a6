package dev.penstock.connector.format.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Sets;
import dev.penstock.connector.format.Contents;
import dev.penstock.connector.format.FileScan;
import dev.penstock.spi.Column;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Scan;
import dev.penstock.spi.StoredFile;
import dev.penstock.spi.Work;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Parquet files whose columns are matched by name. */
final class ParquetContents implements Contents {
    private final ParquetFiles parquet;
    private final Map<StoredFile, ParquetFiles.Schema> schemas;
    private final List<Column> columns;

    ParquetContents(FileStore store, List<StoredFile> files, boolean binaryAsText, Work work) {
        this.parquet = new ParquetFiles(store, binaryAsText, work);
        this.schemas = parquet.schemas(files);
        Set<ParquetFiles.Schema> seen = Sets.newIdentityHashSet();
        List<Column> all = List.of();
        for (Map.Entry<StoredFile, ParquetFiles.Schema> file : schemas.entrySet()) {
            if (seen.add(file.getValue())) {
                all = CommonTypes.unite(all, file.getValue().columns(), file.getKey().path());
            }
        }
        this.columns = all;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Scan scan(FileScan request) {
        parquet.fetch(request.files());
        Map<ParquetFiles.Schema, List<StoredFile>> groups =
                request.files().stream().collect(groupingBy(file -> requireNonNull(schemas.get(file)), LinkedHashMap::new, Collectors.toList()));
        List<String> queries = new ArrayList<>();
        groups.forEach((schema, files) -> queries.add(request.select(files, parquet.reader(files, schema), column ->
                Column.find(schema.columns(), column.name())
                        .map(own -> "c" + schema.columns().indexOf(own))
                        .orElse("NULL"))));
        return new Scan.Query(FileScan.union(queries), request.pushed());
    }
}
