package dev.penstock.connector.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.lake.OutsideTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergScanTest extends TableTest {
    private OutsideTable outside;

    @BeforeEach
    void createTable() {
        outside = create("select 1 id", 2);
    }

    private byte[] metadata() throws IOException {
        return Files.readAllBytes(root.resolve(outside.metadataPath()));
    }

    @Test
    void aFolderGivesItsLastCommitWhateverAStaleHintSaysAndAFileItsOwn() {
        assertThat(rows()).isEmpty();
        outside.append("select 1 id");
        String second = outside.metadataPath();
        for (int id = 2; id <= 10; id++) {
            outside.append("select " + id + " id");
        }
        write("t/metadata/version-hint.text", "2");
        assertThat(rows()).hasSize(10);
        assertThat(rows(scan(second, Map.of()))).containsExactly("1");
    }

    @Test
    void aCatalogsNewestFileIsTakenOnlyWhenAskedForSinceItMayNotBeCommitted() throws IOException {
        outside.append("select 1 id");
        write("t/metadata/00001-aa.gz.metadata.json", gzip(metadata()));
        outside.append("select 2 id");
        write("t/metadata/00002-bb.metadata.json", metadata());
        assertThatThrownBy(this::rows).hasMessageContainingAll("t/metadata/00002-bb.metadata.json", "newest_metadata");
        assertThat(rows(scan("t", Map.of("newest_metadata", true)))).containsExactly("1", "2");

        write("t/metadata/00002-cc.metadata.json", metadata());
        assertThatThrownBy(() -> scan("t", Map.of("newest_metadata", true))).hasMessageContaining("There are 2");

        write("t/metadata/version-hint.text", "00001-aa\n");
        assertThat(rows()).containsExactly("1");
    }

    @Test
    void aTableThatWasMovedIsReadWhereItIsWithItsDeletes() throws IOException {
        outside.deleteAt(outside.append("select unnest([1, 2]) id"), 0);
        Files.move(root.resolve("t"), root.resolve("moved [1]"));
        assertThat(rows(scan("moved [1]", Map.of()))).containsExactly("2");
    }

    @Test
    void theVersionChangesWithRowsAndColumnsButNotWithProperties() {
        outside.append("select 1 id");
        var first = scan().version();
        outside.table.updateProperties().set("comment", "new").commit();
        assertThat(scan().version()).isEqualTo(first);

        outside.table.updateSchema().renameColumn("id", "key").commit();
        var renamed = scan().version();
        outside.append("select 2 \"key\"");
        assertThat(scan().version()).isNotIn(first, renamed);
        assertThat(renamed).isNotEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource({
        "ROOT/t/data/a.orc,has the ORC file",
        "ROOT/t/data/a.avro,has the AVRO file",
        "ROOT/t/data/gone.parquet,has lost the file t/data/gone.parquet",
        "ROOT/../beside.parquet,outside the connection's root",
        "ROOT-other/a.parquet,outside the connection's root",
        "gs://bucket/a.parquet,outside the connection's root"
    })
    void aFileThatCannotBeReadIsRefusedByName(String location, String reason) {
        DataFile real = outside.append("select 1 id");
        outside.table
                .newAppend()
                .appendFile(DataFiles.builder(outside.table.spec())
                        .withPath(location.replace("ROOT", root.toString()))
                        .withRecordCount(1)
                        .withFileSizeInBytes(real.fileSizeInBytes())
                        .build())
                .commit();
        assertThatThrownBy(this::rows).hasMessageContaining(reason);
    }

    @Test
    void aColumnThatCannotBeReadIsRefusedByName() {
        outside.table.updateProperties().set("format-version", "3").commit();
        outside.table
                .updateSchema()
                .addColumn("shape", Types.GeographyType.crs84())
                .commit();
        assertThatThrownBy(this::rows).hasMessageContaining("has the column shape of the type geography");

        outside.table
                .updateSchema()
                .deleteColumn("shape")
                .addColumn("ID", Types.LongType.get())
                .commit();
        assertThatThrownBy(this::rows).hasMessageContaining("two columns named ID");
    }

    @Test
    void mistakesAndDamageAreExplained() {
        outside.append("select 1 id");
        assertThatThrownBy(() -> scan("other", Map.of())).hasMessageContaining("There is no Iceberg table at other");
        assertThatThrownBy(() -> scan("t", Map.of("snapshot", 1))).hasMessageContaining("snapshot_id");
        assertThatThrownBy(() -> scan("t", Map.of("snapshot_id", "x"))).hasMessageContaining("whole number");
        assertThatThrownBy(() -> scan("t", Map.of("snapshot_id", BigDecimal.ONE)))
                .hasMessageContaining("no snapshot 1");
        assertThatThrownBy(() -> scan(write("keys.json", "{\"key\": \"private\"}"), Map.of()))
                .hasMessageContaining("keys.json is damaged, or is not one")
                .hasMessageNotContaining("private");

        write(
                store.pathOf(outside.table.currentSnapshot().manifestListLocation())
                        .orElseThrow(),
                "not Avro");
        assertThatThrownBy(this::rows).hasMessageContaining("The Iceberg table t is damaged");
    }
}
