package dev.penstock.bench;

import java.nio.file.Path;
import java.util.List;

/** Penstock replaces a table's rows. Spark, with batch rewriting, and psql fill one that was emptied beforehand. */
final class DeltaToPostgres extends Race {
    private static final String PROJECT = "delta-to-postgres";

    private final String ours = table.createInPostgres("by_penstock");
    private final String sparks = table.createInPostgres("by_spark");
    private final String psqls = table.createInPostgres("by_psql");
    private final Path export = Stage.FOLDER.resolve("wide.pgcopy");
    private final Contender penstock =
            new Contender("Penstock", round -> stage.database().execute("checkpoint"), round -> stage.reload(PROJECT));
    private final Contender spark = new Contender(
            "Spark",
            round -> {
                empty(sparks);
                stage.spark().openPostgres(stage.database(), sparks, "batchsize '10000'");
            },
            round -> stage.spark().sql("insert into " + sparks + " select * from " + table.inSpark()));
    private final Contender psql =
            new Contender("psql", round -> empty(psqls), round -> stage.copyWithPsql(psqls, "from", export));

    DeltaToPostgres(Stage stage) {
        super(stage);
        stage.copyWithPsql(table.inPostgres(), "to", export);
        table.deployToPostgres(PROJECT, ours);
        warmUp(List.of(penstock, psql), List.of(spark));
    }

    private void empty(String name) {
        stage.database().execute("truncate " + name + "; checkpoint");
    }

    @Override
    public void report() {
        export.toFile().delete();
        WideTable.Checksum checksum = table.checksum();
        checksum.verifyPostgres(ours);
        checksum.verifyPostgres(psqls);
        if (stage.peers()) {
            checksum.verifyPostgres(sparks);
            Rows.faster("Delta to Postgres", penstock, spark, 2.5);
        }
        Rows.within("Delta to Postgres", penstock, psql, 1.25);
    }
}
