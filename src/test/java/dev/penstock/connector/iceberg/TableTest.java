package dev.penstock.connector.iceberg;

import dev.penstock.connector.format.FormatTest;
import dev.penstock.lake.OutsideTable;
import dev.penstock.spi.Source;
import java.util.List;
import java.util.Map;

/** Short ways to make the table {@code t} and to read it. */
abstract class TableTest extends FormatTest {
    OutsideTable create(String likeRows, int formatVersion) {
        return new OutsideTable(store, "t", work, work.describe(likeRows), formatVersion);
    }

    Source scan(String path, Map<String, Object> options) {
        return new IcebergFormat().read(store, List.of(path), options, work);
    }

    Source scan() {
        return scan("t", Map.of());
    }

    List<String> rows() {
        return rows(scan());
    }
}
