package dev.penstock.bench;

import dev.penstock.spi.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The floor is DuckDB rewriting the Parquet files, with no table format and no sync to disk. */
final class DeltaToLake extends Race {
    private static final String PROJECT = "delta-to-lake";
    private static final String IN_SPARK = "lake.wide.from_delta";

    private final Path copy = Stage.FOLDER.resolve("rewritten.parquet");
    private final Contender penstock = new Contender("Penstock", round -> stage.reload(PROJECT));
    private final Contender spark =
            new Contender("Spark", round -> stage.spark().replaceTable(IN_SPARK, table.inSpark()));
    private final Contender duckDb =
            new Contender("DuckDB", round -> copy.toFile().delete(), round -> rewrite());

    DeltaToLake(Stage stage) {
        super(stage);
        stage.deploy(PROJECT, table.query());
        warmUp(List.of(penstock, duckDb), List.of(spark));
    }

    private long rewrite() {
        try (Connection connection = WideTable.openDuckDb();
                Statement statement = connection.createStatement()) {
            return statement.executeLargeUpdate("copy (from " + table.inDuckDb() + ") to " + Sql.path(copy));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void report() {
        copy.toFile().delete();
        WideTable.Checksum checksum = table.checksum();
        checksum.verifyLake(PROJECT);
        if (stage.peers()) {
            checksum.verifySpark(IN_SPARK);
            Rows.faster("Delta to the lake", penstock, spark, 3);
        }
        Rows.beside("Delta to the lake", penstock, duckDb);
    }
}
