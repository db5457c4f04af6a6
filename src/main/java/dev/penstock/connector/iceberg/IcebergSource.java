package dev.penstock.connector.iceberg;

import static java.util.stream.Collectors.partitioningBy;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.penstock.connector.format.FileScan;
import dev.penstock.lake.IcebergTypes;
import dev.penstock.lake.LiveFile;
import dev.penstock.lake.Pruning;
import dev.penstock.spi.Column;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import dev.penstock.spi.Source;
import dev.penstock.spi.Sql;
import dev.penstock.spi.Work;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** One snapshot of a table as a query over its Parquet files, less the deleted rows. */
final class IcebergSource implements Source {
    private final IcebergTable table;
    private final Work work;
    private final FileRows rows;
    private final Supplier<List<LiveFile>> files;

    IcebergSource(IcebergTable table, Work work) {
        this.table = table;
        this.work = work;
        this.rows = new FileRows(table, work);
        this.files = Suppliers.memoize(table::plan);
    }

    @Override
    public List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        for (NestedField field : table.schema().columns()) {
            if (Column.find(columns, field.name()).isPresent()) {
                throw table.unsupported("has two columns named " + field.name() + " that differ only in case");
            }
            try {
                columns.add(new Column(field.name(), IcebergTypes.toEngine(field.type())));
            } catch (PenstockException e) {
                throw table.unsupported("has the column " + field.name() + " of the type " + field.type());
            }
        }
        return columns;
    }

    @Override
    public Optional<String> version() {
        return Optional.of(table.version());
    }

    @Override
    public Scan scan(ScanRequest request) {
        Predicate filter = request.filter().keeping(term -> !wasDate(field(term.column())));
        List<LiveFile> kept = Pruning.keep(
                files.get(), filter, table.schema(), table.metadata().specsById());
        // Files with no deletes are read apart from the others, so that they pay for no join.
        List<String> queries = kept.stream()
                .collect(partitioningBy(file -> file.deletes().isEmpty()))
                .values()
                .stream()
                .filter(some -> !some.isEmpty())
                .map(some -> read(some, request.columns()))
                .toList();
        return new Scan.Query(
                kept.isEmpty() ? Sql.noRows(request.columns()) : FileScan.union(queries),
                new Scan.Pushed(filter, false, kept.size(), files.get().size() - kept.size()));
    }

    /** The bounds of a column that was promoted from date are in days, which Iceberg's library would take as microseconds. */
    private boolean wasDate(NestedField field) {
        return field.type().typeId() != Type.TypeID.DATE
                && table.metadata().schemas().stream()
                        .map(schema -> schema.findType(field.fieldId()))
                        .anyMatch(type -> type != null && type.typeId() == Type.TypeID.DATE);
    }

    private String read(List<LiveFile> some, List<Column> columns) {
        Optional<String> positions = new PositionDeletes(table, rows, work).of(some);
        EqualityDeletes equalities = new EqualityDeletes(table, rows, some);
        Map<DataFile, Integer> numbers = new IdentityHashMap<>();
        some.forEach(file -> numbers.put(file.data(), file.number()));
        // Under names made from their IDs, the table's columns cannot clash with those that the joins need.
        String data = rows.select(Lists.transform(some, LiveFile::data), group -> {
            List<String> values = new ArrayList<>(equalities.values(group));
            for (Column column : columns) {
                values.add(Sql.cast(group.projection().column(field(column)), column.type()) + " AS " + alias(column));
            }
            if (positions.isPresent()) {
                values.add(group.perFile(numbers::get) + " AS number, file_row_number AS position");
            }
            return values;
        });
        return "SELECT " + Sql.each(columns, column -> "data." + alias(column) + " AS " + column.quoted()) + " FROM ("
                + data + ") data"
                + positions
                        .map(deleted -> " ANTI JOIN (" + deleted + ") gone(number, position) USING (number, position)")
                        .orElse("")
                + equalities.joins();
    }

    private String alias(Column column) {
        return "field" + field(column).fieldId();
    }

    private NestedField field(Column column) {
        return table.schema().asStruct().field(column.name());
    }
}
