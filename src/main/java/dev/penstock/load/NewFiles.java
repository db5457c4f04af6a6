package dev.penstock.load;

import dev.penstock.engine.Catalog;
import dev.penstock.engine.Reference;
import dev.penstock.engine.Session;
import dev.penstock.lake.LakeTable;
import dev.penstock.model.Directive;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Source;
import dev.penstock.spi.Sql;
import dev.penstock.spi.StoredFile;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** {@code new_files_only}: the files of a model's pattern that have not been loaded, or have changed since. */
final class NewFiles {
    /** Kept with each row, so that a changed file can replace its own. */
    static final Column FILE = new Column(LakeTable.HIDDEN + "file", DataType.Scalar.VARCHAR);

    static final List<Column> COLUMNS = List.of(FILE, Arrival.ORDER);

    private final Reference pattern;
    private final FileSet all;
    private final Map<String, String> loaded;
    private final List<StoredFile> fresh;

    NewFiles(CompiledModel model, Names names, Map<String, String> loaded) {
        List<Reference> reads = model.analysis().references().stream()
                .filter(reference -> reference instanceof Reference.Call call
                        && !call.function().equals(Connected.REMOTE_QUERY))
                .toList();
        List<Reference> patterns = reads.size() == 1
                ? reads
                : reads.stream()
                        .filter(reference -> ((Reference.Call) reference)
                                .arguments()
                                .toString()
                                .contains("*"))
                        .toList();
        if (patterns.size() != 1
                || !(((Catalog.Rows) names.resolve(patterns.get(0))).source() instanceof FileSet files)) {
            throw model.directives()
                    .all(Directive.NEW_FILES_ONLY)
                    .get(0)
                    .error(
                            "new_files_only needs exactly one pattern of files, such as read_csv('landing://orders/*.csv').");
        }
        this.pattern = patterns.get(0);
        this.all = files;
        this.loaded = loaded;
        this.fresh = files.files().stream()
                .filter(file -> !file.version().equals(loaded.get(file.path())))
                .sorted(Comparator.comparing(StoredFile::path))
                .toList();
    }

    int count() {
        return fresh.size();
    }

    /** The paths whose earlier rows must go. */
    List<Object> changed() {
        return fresh.stream()
                .map(StoredFile::path)
                .filter(loaded::containsKey)
                .map(Object.class::cast)
                .toList();
    }

    /** What has been loaded once these files are. A file that has since been deleted keeps its rows, and stays listed. */
    Map<String, String> afterLoad() {
        Map<String, String> after = new TreeMap<>(loaded);
        fresh.forEach(file -> after.put(file.path(), file.version()));
        return after;
    }

    /** Runs the model's query for each file alone, since only then is it known which rows are whose. */
    Relation read(Session session, Names names, Function<Catalog, Relation> query) {
        FileSet files = all.only(fresh);
        String table = session.uniqueName("files");
        List<Column> columns = List.of();
        for (int i = 0; i < fresh.size(); i++) {
            Source part = files.part(fresh.get(i));
            Relation rows = query.apply(names.overriding(reference -> Optional.of(reference)
                    .filter(read -> read.identity().equals(pattern.identity()))
                    .map(read -> new Catalog.Rows(part))));
            ColumnRule.checkNames(rows.columns(), false);
            rows = rows.with(FILE, Sql.text(fresh.get(i).path()))
                    .with(Arrival.ORDER, Sql.literal(i, Arrival.ORDER.type()));
            if (i > 0 && !rows.columns().equals(columns)) {
                throw new PenstockException(
                        ErrorCode.INVALID_DATA,
                        "The model gives other columns for " + fresh.get(i).path() + " than for "
                                + fresh.get(0).path() + ".");
            }
            session.execute(
                    (i == 0 ? "CREATE TEMP TABLE " + table + " AS " : "INSERT INTO " + table + " ") + rows.sql());
            columns = rows.columns();
        }
        return Relation.ofTable(table, columns);
    }
}
