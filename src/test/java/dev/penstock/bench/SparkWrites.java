package dev.penstock.bench;

import java.util.List;
import java.util.Map;

/** Has real Spark take Iceberg tables of each format version through their changes, and checks that Penstock reads the same rows. */
final class SparkWrites implements Benchmark {
    private static final String PROJECT = "outside";
    private static final String ROWS = """
            select cast(id as int) id, concat('é', id % 3) zone, cast(id / 7 as float) f, cast(id / 8 as decimal(9, 3)) n,
                cast(id as decimal(38, 2)) wide, date '1969-12-20' + cast(id % 20 as int) d, timestamp_seconds(id * 9999) tz,
                cast(timestamp_seconds(id) as timestamp_ntz) ts, cast(string(id) as binary) x, if(id % 5 = 0, null, id % 2 = 0) b,
                named_struct('a', cast(id as int), 'b', 'x') s, array(named_struct('a', id), null) l, map('k', named_struct('a', id)) m
            from range(200)""";

    /** Each string is some statements, after which the two are compared. */
    private static final List<String> CHANGES = List.of(
            "insert into $t " + ROWS,
            "delete from $t where id % 7 = 0; update $t set n = -n where id % 5 = 0; delete from $t where id % 11 = 0",
            """
            alter table $t rename column f to ratio; alter table $t alter column ratio type double;
            alter table $t alter column id type bigint; alter table $t alter column n type decimal(20, 3);
            alter table $t drop column x; alter table $t add column x string; alter table $t drop column s.b;
            alter table $t rename column s.a to b; alter table $t add column s.a string;
            alter table $t rename column l.element.a to z; alter table $t rename column m.value.a to z""",
            """
            alter table $t add partition field bucket(3, id); alter table $t add partition field month(d);
            update $t set x = 'new', id = id + 10000000000 where id % 3 = 0; delete from $t where id % 13 = 0""");

    private final Stage stage;

    SparkWrites(Stage stage) {
        this.stage = stage;
    }

    @Override
    public void report() {
        stage.deploy(PROJECT, "select 1 as one");
        stage.client()
                .connect(
                        "spark",
                        "file",
                        Map.of("root", stage.spark().warehouse().toString()),
                        PROJECT);
        for (int version = 1; version <= 3; version++) {
            String table = "v" + version;
            String mode = version == 1 ? "copy-on-write" : "merge-on-read";
            change(table, """
                    create table $t using iceberg partitioned by (zone) tblproperties ('format-version' = '%d',
                        'write.delete.mode' = '%2$s', 'write.update.mode' = '%2$s', 'write.parquet.compression-codec' = 'zstd')
                    as %3$s""".formatted(version, mode, ROWS));
            CHANGES.forEach(statements -> change(table, statements));
        }
        change("v2", "alter table $t set tblproperties ('format-version' = '3'); delete from $t where id % 17 = 0");
        imported();
        variants();
        Rows.note("Penstock reads Spark's tables", "versions 1 to 3, deletes, schema change and imported files agree");
    }

    /** Imported files have no field IDs, lack their partition's column, and here have INT96 timestamps. */
    private void imported() {
        String files = stage.spark().warehouse() + "/plain";
        String rows = "select * except (zone, ts), zone from (" + ROWS + ")";
        change("imported", """
                set spark.sql.parquet.outputTimestampType = INT96;
                create table plain using parquet partitioned by (zone) location '%1$s' as %2$s;
                set spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS;
                create table $t using iceberg partitioned by (zone) as %2$s limit 0;
                call lake.system.add_files('outside.imported', '`parquet`.`%1$s`')""".formatted(files, rows));
        change("imported", "alter table $t rename column f to ratio; alter table $t rename column s.a to z");
    }

    private void variants() {
        stage.spark().sql("""
                create table lake.outside.variants using iceberg tblproperties ('format-version' = '3')
                as select parse_json(concat('{"a": [', id, ', "é", null]}')) v from range(5)""");
        stage.assertSameRows(
                PROJECT,
                "select v::json from iceberg_scan('spark://outside/variants')",
                "select to_json(v) v from lake.outside.variants");
    }

    private void change(String table, String statements) {
        String name = "lake.outside." + table;
        for (String statement : statements.split(";")) {
            stage.spark().sql(statement.replace("$t", name));
        }
        for (String filter : List.of("true", "zone = 'é1' and id > 150")) {
            stage.assertSameRows(
                    PROJECT,
                    "from iceberg_scan('spark://outside/" + table + "') where " + filter,
                    "select * from " + name + " where " + filter);
        }
    }
}
