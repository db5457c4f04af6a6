package dev.penstock.connector.iceberg;

import dev.penstock.connector.SourceContract;
import dev.penstock.lake.OutsideTable;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Settings;
import dev.penstock.spi.Source;
import dev.penstock.spi.TableName;
import dev.penstock.spi.Work;
import dev.penstock.testing.TestS3;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Tables of a REST catalog, with their files in a bucket. */
class IcebergSourceTest extends SourceContract {
    private final TestCatalog catalog = new TestCatalog();

    @AfterEach
    void stop() {
        catalog.close();
    }

    @Override
    protected List<DataType> types() {
        return Stream.concat(
                        super.types().stream().filter(type -> type != Scalar.SMALLINT),
                        Stream.of(Scalar.UUID, Scalar.TIME, new DataType.ListOf(Scalar.VARCHAR)))
                .toList();
    }

    @Override
    protected Source source(Relation rows, Work work) {
        Map<String, String> properties = TestS3.newRoot();
        OutsideTable table = new OutsideTable(work.closeAtEnd(TestS3.open(properties)), "t", work, rows.columns(), 2);
        // Files of a few rows have narrow bounds, which filters can skip.
        int files = rows.columns().size() > 3 ? 12 : 2;
        for (int i = 0; i < files; i++) {
            table.append(rows.where("id % " + files + " = " + i).sql());
        }
        catalog.register("test.t", table);
        properties.putAll(Map.of("url", catalog.url(), "warehouse", TestCatalog.WAREHOUSE, "token", catalog.token));
        return work.closeAtEnd(new IcebergConnector().open(new Settings(properties)))
                .table(new TableName("test", "t"), work)
                .orElseThrow();
    }
}
