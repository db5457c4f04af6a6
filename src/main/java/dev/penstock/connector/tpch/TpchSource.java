package dev.penstock.connector.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.penstock.spi.BatchReader;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import dev.penstock.spi.Source;
import dev.penstock.spi.Work;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** One TPC-H table at one scale. */
record TpchSource(TpchTable<?> table, double scale, Work work) implements Source {
    private static final int BATCH_ROWS = 8192;

    /** Comments are cut from this text. The standard's 300 MB of it would take seconds to make, and most of a heap. */
    private static final Supplier<TextPool> TEXT =
            Suppliers.memoize(() -> new TextPool(1 << 20, Distributions.getDefaultDistributions()));

    @Override
    public List<Column> columns() {
        return table.getColumns().stream()
                .map(column -> new Column(column.getColumnName(), typeOf(column)))
                .toList();
    }

    @Override
    public Optional<String> version() {
        return Optional.of("scale " + scale);
    }

    @Override
    public Scan scan(ScanRequest request) {
        OptionalLong limit = request.filter().equals(Predicate.ALWAYS) ? request.limit() : OptionalLong.empty();
        return new Scan.Batches(
                new Rows(request.columns(), limit.orElse(Long.MAX_VALUE)),
                new Scan.Pushed(Predicate.ALWAYS, limit.isPresent(), 0, 0));
    }

    private static DataType typeOf(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> Scalar.BIGINT;
            case INTEGER -> Scalar.INTEGER;
            case DATE -> Scalar.DATE;
            case DOUBLE -> new DataType.Decimal(15, 2);
            case VARCHAR -> Scalar.VARCHAR;
        };
    }

    private Iterable<? extends TpchEntity> generator() {
        Distributions words = Distributions.getDefaultDistributions();
        return switch (table.getTableName()) {
            case "customer" -> new CustomerGenerator(scale, 1, 1, words, TEXT.get());
            case "orders" -> new OrderGenerator(scale, 1, 1, words, TEXT.get());
            case "lineitem" -> new LineItemGenerator(scale, 1, 1, words, TEXT.get());
            case "part" -> new PartGenerator(scale, 1, 1, words, TEXT.get());
            case "partsupp" -> new PartSupplierGenerator(scale, 1, 1, TEXT.get());
            case "supplier" -> new SupplierGenerator(scale, 1, 1, words, TEXT.get());
            case "nation" -> new NationGenerator(words, TEXT.get());
            default -> new RegionGenerator(words, TEXT.get());
        };
    }

    private final class Rows extends BatchReader {
        private final Supplier<Iterator<? extends TpchEntity>> rows =
                Suppliers.memoize(() -> generator().iterator());
        private long left;

        Rows(List<Column> columns, long limit) {
            super(columns, work.allocator());
            left = limit;
        }

        @Override
        protected int fill(VectorSchemaRoot batch) {
            List<TpchEntity> entities = new ArrayList<>();
            for (Iterator<? extends TpchEntity> next = rows.get();
                    entities.size() < BATCH_ROWS && left > 0 && next.hasNext();
                    left--) {
                entities.add(next.next());
            }
            batch.getFieldVectors().forEach(vector -> copy(entities, vector));
            return entities.size();
        }

        @SuppressWarnings("unchecked") // The generator is the table's own.
        private void copy(List<TpchEntity> entities, FieldVector vector) {
            TpchColumn<TpchEntity> column = (TpchColumn<TpchEntity>) table.getColumn(vector.getName());
            for (int i = 0; i < entities.size(); i++) {
                TpchEntity row = entities.get(i);
                switch (column.getType().getBase()) {
                    case IDENTIFIER -> ((BigIntVector) vector).setSafe(i, column.getIdentifier(row));
                    case INTEGER -> ((IntVector) vector).setSafe(i, column.getInteger(row));
                    case DATE -> ((DateDayVector) vector).setSafe(i, column.getDate(row));
                    case DOUBLE -> ((DecimalVector) vector).setSafe(i, Math.round(column.getDouble(row) * 100));
                    case VARCHAR ->
                        ((VarCharVector) vector)
                                .setSafe(i, column.getString(row).getBytes(UTF_8));
                }
            }
        }

        @Override
        protected void closeReadSource() {}
    }
}
