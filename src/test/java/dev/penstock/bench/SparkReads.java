package dev.penstock.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.engine.Session;
import dev.penstock.lake.Layout;
import dev.penstock.lake.StoredTypes;
import dev.penstock.lake.TableWrite;
import dev.penstock.lake.TypeRoundTripTest;
import dev.penstock.spi.Column;
import dev.penstock.spi.Folders;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Sql;
import dev.penstock.testing.TestEngine;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.assertj.core.api.SoftAssertions;

/** Checks that real Spark reads Penstock's tables in place, by their metadata files, and finds the same rows. */
final class SparkReads implements Benchmark {
    /** Times on both sides of 1970, negative numbers, text that is not ASCII, and NULL in each column. */
    private static final String ROWS = """
            select range::int i, range * 9007199254740 l, (range / 8)::decimal(9, 3) n, (range * 1e15)::decimal(38, 2) wide,
                'é😀/ =' || range % 7 s, md5(range::varchar)::uuid u, range % 2 = 0 b, date '1970-01-01' + range::int * 37 d,
                timestamp '1970-01-01' + to_minutes(range * 977) ts, timestamptz '1970-01-01 00:00+00' + to_minutes(range * 50021) tz
            from range(-20, 20)
            union all by name select null::int i""";

    private final Stage stage;
    private final SoftAssertions faults = new SoftAssertions();

    SparkReads(Stage stage) {
        this.stage = stage;
    }

    @Override
    public void report() {
        faults.check(this::everyType);
        faults.check(this::partitioned);
        faults.check(this::evolvedAndMerged);
        faults.assertAll();
        Rows.note("Spark reads Penstock's tables", "every type, every transform, schema change and merges agree");
    }

    /** No model may call {@code test_all_types()}, so this table is written without the server. */
    private void everyType() {
        Path lake = stage.data().resolve("types");
        Folders.delete(lake);
        try (Session session = new TestEngine().open(stage.data())) {
            Relation original =
                    new Relation(TypeRoundTripTest.ALL_TYPES, session.describe(TypeRoundTripTest.ALL_TYPES));
            TableWrite write = TypeRoundTripTest.lakeIn(Folders.create(lake))
                    .write("p/t", Optional.empty(), session, session.scratch());
            write.replace(original, Layout.NONE);
            write.publish();
            stage.spark()
                    .sql("OPEN types "
                            + FileUtils.listFiles(lake.toFile(), new String[] {"json"}, true)
                                    .iterator()
                                    .next());
            Path copy = stage.data().resolve(stage.copyWithSpark("select * from types"));
            Relation stored = StoredTypes.encode(original);
            for (Column column : stored.columns()) {
                String values = "select " + column.quoted() + "::varchar from ";
                faults.assertThat(session.query(values + Sql.path(copy.resolve("*.parquet"))))
                        .as(column.name())
                        .containsExactlyInAnyOrderElementsOf(session.query(values + stored.from()));
            }
        }
    }

    private void partitioned() {
        Map<String, String> transforms = new LinkedHashMap<>();
        for (String column : List.of("i", "l", "n", "wide", "s", "b", "d", "ts", "tz")) {
            transforms.put(column, column);
        }
        for (String column : List.of("i", "l", "n", "wide", "s", "d", "ts", "tz")) {
            transforms.put("bucket(5, " + column + ")", "lake.system.bucket(5, " + column + ")");
        }
        transforms.put("bucket(5, u)", "lake.system.bucket(5, unhex(replace(u, '-', '')))");
        for (String call :
                "year(d) month(d) day(d) year(ts) month(ts) day(ts) hour(ts) year(tz) month(tz) day(tz) hour(tz)"
                        .split(" ")) {
            transforms.put(call, "lake.system." + call.replace("(", "s("));
        }
        transforms.forEach((ours, sparks) -> faults.check(() -> {
            String project = "by-" + ours.replaceAll("\\W", "");
            load(project, "-- @partitioned_by: " + ours + "\n" + ROWS);
            List<String> agreeing = stage.spark()
                    .sql("select count_if(value <=> " + sparks + ") from (select *, stored.* from t_partitions)"
                            + " rows(i, l, n, wide, s, u, b, d, ts, tz, stored, value)");
            assertThat(agreeing)
                    .as("Rows in the partition that Spark computes for " + ours)
                    .containsExactly("41");
            stage.assertSameRows(project, "from t", "select * from t");
        }));
    }

    private void evolvedAndMerged() {
        String merge = "-- @kind: merge\n-- @unique_key: id\n";
        for (String model : List.of(
                "select range::int id, 0.5::float f, 1.5::decimal(4, 1) n, 'a' gone, {'a': 1} s from range(1000)",
                "-- @partitioned_by: bucket(3, id)\nselect range id, 0.1::double f, 12345678.5 n, {'a': 2} s, [range] added from range(900, 1200, 3)",
                "-- @partitioned_by: day(seen)\n-- @delete_when: id % 2 = 0\nselect range id, date '2027-01-01' + (range % 3)::int seen from range(0, 1200, 7)",
                "select range id, 1.2345 n, {'a': 3, 'b': 'x'} s, 'text' gone from range(0, 1300, 11)")) {
            load("evolved", merge + model);
            stage.assertSameRows("evolved", "from t", "select * from t");
            stage.assertSameRows(
                    "evolved", "from t where id in (77, 903, 1001)", "select * from t where id in (77, 903, 1001)");
            stage.assertSameRows("evolved", "select count(*), max(id) from t", "select count(*) c, max(id) m from t");
        }
    }

    /** Loads a model, and opens its table in Spark as {@code t}. */
    private void load(String project, String model) {
        stage.deploy(project, model);
        stage.load(project, Map.of());
        String metadata = stage.client()
                .get("projects/" + project + "/tables/main.t")
                .ok()
                .path("metadata")
                .asString();
        stage.spark().sql("OPEN t " + metadata);
    }
}
