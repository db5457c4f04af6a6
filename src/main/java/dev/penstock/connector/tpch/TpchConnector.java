package dev.penstock.connector.tpch;

import com.google.auto.service.AutoService;
import com.google.common.base.Ascii;
import dev.penstock.spi.Connector;
import dev.penstock.spi.Connector.Capability;
import dev.penstock.spi.Link;
import dev.penstock.spi.Settings;
import dev.penstock.spi.Source;
import dev.penstock.spi.TableName;
import dev.penstock.spi.TableReader;
import dev.penstock.spi.Work;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code tpch} catalog. A schema's name is its scale: {@code tiny}, {@code sf1}, {@code sf0_1} and so on. */
@AutoService(Connector.class)
public final class TpchConnector implements Connector {
    private static final Pattern SCALE = Pattern.compile("sf\\d{1,5}(_\\d{1,2})?");
    private static final double TINY = 0.01;

    @Override
    public Description describe() {
        return new Description(
                "tpch",
                "TPC-H",
                "Sample tables of any size, generated as they are read.",
                List.of(),
                Set.of(Capability.READ_TABLES, Capability.BUILT_IN),
                Set.of());
    }

    @Override
    public Link open(Settings settings) {
        return new Catalog();
    }

    private static final class Catalog implements TableReader {
        @Override
        public List<TableName> tables() {
            return Stream.of("tiny", "sf1", "sf10", "sf100")
                    .flatMap(schema ->
                            TpchTable.getTables().stream().map(table -> new TableName(schema, table.getTableName())))
                    .toList();
        }

        @Override
        public Optional<Source> table(TableName name, Work work) {
            double scale = scaleOf(Ascii.toLowerCase(name.schema()));
            return TpchTable.getTables().stream()
                    .filter(table -> scale > 0 && table.getTableName().equalsIgnoreCase(name.name()))
                    .findFirst()
                    .map(table -> new TpchSource(table, scale, work));
        }

        /** Zero if the schema does not exist. */
        private static double scaleOf(String schema) {
            if (schema.equals("tiny")) {
                return TINY;
            }
            return SCALE.matcher(schema).matches()
                    ? Double.parseDouble(schema.substring(2).replace('_', '.'))
                    : 0;
        }

        @Override
        public void test() {}

        @Override
        public void close() {}
    }
}
