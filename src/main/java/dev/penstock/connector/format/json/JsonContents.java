package dev.penstock.connector.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.penstock.connector.format.Contents;
import dev.penstock.connector.format.FileOptions;
import dev.penstock.connector.format.FileScan;
import dev.penstock.connector.format.LocalFile;
import dev.penstock.connector.format.MatchedFiles;
import dev.penstock.connector.format.Parallel;
import dev.penstock.connector.format.TextBatches;
import dev.penstock.connector.format.values.Spelling;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Scan;
import dev.penstock.spi.StoredFile;
import dev.penstock.spi.Suggestions;
import dev.penstock.spi.Work;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;

/** JSON files, read twice in Java: once for their types and once for their values. The engine would round long decimals. */
final class JsonContents implements Contents {
    private static final Set<String> OPTIONS =
            FileOptions.inferring("format", "records", "encoding", "compression", "maximum_object_size");
    private static final String WHOLE_RECORD = "json";

    private final Map<StoredFile, LocalFile> files;
    private final Charset charset;
    private final boolean unwrapsArray;
    private final Work work;
    private final Shape root;

    private JsonContents(List<LocalFile> files, Charset charset, boolean unwrapsArray, Shape root, Work work) {
        this.files = Maps.uniqueIndex(files, LocalFile::stored);
        this.charset = charset;
        this.unwrapsArray = unwrapsArray;
        this.root = root;
        this.work = work;
    }

    /** Files that are known to hold these columns, and so need no first pass. */
    static JsonContents declared(List<LocalFile> files, List<Column> columns, Work work) {
        Shape root = Shape.ofRecords(Spelling.UNKNOWN);
        root.declare(new DataType.Struct(columns));
        root.settle(false, work.log());
        return new JsonContents(files, UTF_8, false, root, work);
    }

    private static JsonContents surveyed(List<LocalFile> files, FileOptions options, Work work) {
        Shape root = Shape.ofRecords(options.spelling());
        List<Column> columns = options.columns("columns", work);
        List<Column> types = options.columns("types", work);
        if (options.choice("records", "auto", "true", "false").equals(Optional.of("false"))) {
            root.declare(Scalar.JSON);
        } else if (!columns.isEmpty()) {
            root.declare(new DataType.Struct(columns));
        }
        if (Column.names(types).contains("")) {
            throw FileOptions.invalid("The option types gives each key's type, as in {'id': 'BIGINT'}.");
        }
        types.forEach(root::foresee);
        String format = options.choice("format", "auto", "array", "newline_delimited", "nd", "unstructured")
                .orElse("auto");
        JsonContents contents =
                new JsonContents(files, LocalFile.charset(options), format.matches("auto|array"), root, work);
        files.forEach(contents::survey);
        root.settle(options.isOn("all_varchar"), work.log());
        for (Column column : types) {
            if (root.isRecords()
                    && Column.find(contents.columns(), column.name()).isEmpty()) {
                throw FileOptions.invalid("There is no key " + column.name() + " to give a type."
                        + Suggestions.didYouMean(column.name(), Column.names(contents.columns())));
            }
        }
        return contents;
    }

    static FileSet find(FileStore store, List<String> paths, Map<String, Object> given, Work work) {
        FileOptions options = new FileOptions("read_json", given, OPTIONS);
        return MatchedFiles.find(
                Set.of("json", "jsonl", "ndjson"),
                store,
                paths,
                options,
                work,
                files -> surveyed(Parallel.map(files, work, file -> LocalFile.of(store, file, work)), options, work));
    }

    private void survey(LocalFile file) {
        try (Records records = new Records(file, charset, unwrapsArray)) {
            Runnable add = () -> root.add(records);
            while (records.next(add)) {
                work.cancellation().check();
            }
        }
    }

    @Override
    public List<Column> columns() {
        if (root.isRecords()) {
            return root.type() instanceof DataType.Struct struct ? struct.fields() : List.of();
        }
        return root.type() == Scalar.NULL ? List.of() : List.of(new Column(WHOLE_RECORD, root.type()));
    }

    @Override
    public Scan scan(FileScan request) {
        int whole = Column.names(request.columns()).indexOf(WHOLE_RECORD);
        return TextBatches.scan(request, work, (file, batches) -> new TextBatches.Rows() {
            private final ValueWriter writer = new ValueWriter(
                    root, root.isRecords() ? new DataType.Struct(request.columns()) : root.type(), 0, batches);
            private final Records records = new Records(requireNonNull(files.get(file)), charset, unwrapsArray);

            @Override
            public boolean writeNext(List<FieldVector> vectors, int row) {
                return records.next(() -> {
                    if (root.isRecords()) {
                        writer.writeFields(records, vectors, row);
                    } else if (whole >= 0) {
                        writer.write(records, vectors.get(whole), row);
                    } else {
                        records.parser.skipChildren();
                    }
                });
            }

            @Override
            public void close() {
                records.close();
            }
        });
    }
}
