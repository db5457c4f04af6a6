package dev.penstock.connector.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.connector.ConnectorContract;
import dev.penstock.connector.SourceContract;
import dev.penstock.engine.Scans;
import dev.penstock.engine.Session;
import dev.penstock.spi.Column;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import dev.penstock.spi.Settings;
import dev.penstock.spi.Source;
import dev.penstock.spi.TableName;
import dev.penstock.spi.TableReader;
import dev.penstock.spi.Work;
import dev.penstock.testing.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TpchConnectorTest extends ConnectorContract {
    @RegisterExtension
    final TestEngine engine = new TestEngine();

    @Override
    protected String type() {
        return "tpch";
    }

    @Override
    protected Settings working() {
        return new Settings(Map.of());
    }

    @Override
    protected List<Settings> broken() {
        return List.of();
    }

    @ParameterizedTest
    @CsvSource({
        "tiny, customer, 1500",
        "tiny, orders, 15000",
        "tiny, lineitem, 60175",
        "tiny, part, 2000",
        "tiny, partsupp, 8000",
        "tiny, nation, 25",
        "SF1, Region, 5",
        "sf1, supplier, 10000",
        "sf0_1, supplier, 1000"
    })
    void hasTheStandardNumberOfRows(String schema, String name, long rows) {
        Session work = engine.open();

        assertThat(work.count(Scans.all(table(schema, name, work).orElseThrow(), work)))
                .isEqualTo(rows);
    }

    @Test
    void givesTheStandardFirstCustomerAtAnyScaleWithoutMakingTheRest() {
        Session work = engine.open();
        Source source = table("sf10000", "customer", work).orElseThrow();
        List<Column> columns = source.columns().subList(0, 7);

        Scan scan = source.scan(new ScanRequest(columns, Predicate.ALWAYS, OptionalLong.of(1)));

        assertThat(Column.names(columns)).startsWith("c_custkey", "c_name");
        assertThat(work.query(Scans.relation(scan, columns, work).sql()))
                .containsExactly(List.of(
                        "1", "Customer#000000001", "IVhzIApeRb ot,c,E", "15", "25-989-741-2988", "711.56", "BUILDING"));
    }

    @Test
    void givesTheSameRowsWithAndWithoutPushdown() {
        Session work = engine.open();

        SourceContract.assertPushdownChangesNothing(
                table("tiny", "supplier", work).orElseThrow(), 10, work);
    }

    @Test
    void hasAVersionForEachScaleAndNoOtherSchemas() {
        Session work = engine.open();

        assertThat(Stream.of("tiny", "sf0_01", "sf1")
                        .map(schema -> table(schema, "orders", work)
                                .flatMap(Source::version)
                                .orElseThrow())
                        .distinct())
                .hasSize(2);
        assertThat(Stream.of("sf0", "sf", "sf1000000", "huge"))
                .allMatch(schema -> table(schema, "orders", work).isEmpty());
    }

    private Optional<Source> table(String schema, String name, Work work) {
        return ((TableReader) connector().open(working())).table(new TableName(schema, name), work);
    }
}
