package dev.penstock.bench;

import java.nio.file.Path;
import java.util.List;

/** Spark reads a range of IDs on each core. psql only fetches the rows, in Postgres's binary format, and keeps none. */
final class PostgresToLake extends Race {
    private static final String PROJECT = "postgres-to-lake";
    private static final String IN_SPARK = "lake.wide.from_postgres";

    private final String source = table.inPostgres();
    private final Contender penstock = new Contender("Penstock", round -> stage.reload(PROJECT));
    private final Contender spark = new Contender(
            "Spark",
            round -> stage.spark()
                    .openPostgres(
                            stage.database(),
                            source,
                            "fetchsize '10000', partitionColumn 'id', lowerBound '0', upperBound '%d', numPartitions '%d'"
                                    .formatted(
                                            table.rows(), Runtime.getRuntime().availableProcessors())),
            round -> stage.spark().replaceTable(IN_SPARK, source));
    private final Contender psql =
            new Contender("psql", round -> stage.copyWithPsql(source, "to", Path.of("/dev/null")));

    PostgresToLake(Stage stage) {
        super(stage);
        stage.deploy(PROJECT, "select * from pg.public." + source);
        warmUp(List.of(penstock, psql), List.of(spark));
    }

    @Override
    public void report() {
        WideTable.Checksum checksum = table.checksum();
        checksum.verifyLake(PROJECT);
        if (stage.peers()) {
            checksum.verifySpark(IN_SPARK);
            Rows.faster("Postgres to the lake", penstock, spark, 2);
        }
        Rows.beside("Postgres to the lake", penstock, psql);
    }
}
