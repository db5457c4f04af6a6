package dev.penstock.bench;

import java.util.List;
import java.util.Map;

/**
 * Each round changes another hundredth of the rows, evenly spread. Spark runs twice: with delete files, as Penstock does,
 * and with its default of rewriting every file that has a changed row. The goal is held against the faster.
 */
final class Merge extends Race {
    private static final String PROJECT = "merge";
    private static final String KIND = "-- @kind: merge\n-- @unique_key: id\n";

    private final Contender penstock = new Contender(
            "Penstock", round -> stage.deploy(PROJECT, KIND + changes(round)), round -> stage.load(PROJECT, Map.of()));
    private final Contender deleting = spark("Spark, delete files", "merge_on_read");
    private final Contender rewriting = spark("Spark, rewriting", "copy_on_write");

    Merge(Stage stage) {
        super(stage);
        stage.deploy(PROJECT, KIND + table.query());
        stage.load(PROJECT, Map.of());
        warmUp(List.of(penstock), List.of(deleting, rewriting));
    }

    private String changes(int round) {
        return WideTable.generate(Integer.toString(round), Integer.toString(table.rows()), 100)
                .replace("47 + 1 as int", "47 + 101 as int");
    }

    private Contender spark(String name, String mode) {
        String target = "lake.wide." + mode;
        if (stage.peers()) {
            stage.spark().replaceTable(target, table.inSpark());
            stage.spark()
                    .sql("alter table %s set tblproperties ('write.merge.mode' = '%s')"
                            .formatted(target, mode.replace('_', '-')));
        }
        return new Contender(name, round -> stage.spark().sql("""
                merge into %s stored using (%s) changes on stored.id = changes.id
                when matched then update set * when not matched then insert *""".formatted(target, changes(round))));
    }

    @Override
    public void report() {
        WideTable.Checksum checksum =
                table.checksumOf("(select * replace (quantity + 100 * (id %% 100 < %d)::int as quantity) from %s)"
                        .formatted(penstock.rounds(), table.inDuckDb()));
        checksum.verifyLake(PROJECT);
        String work = "Merge of a scattered 1%";
        if (!stage.peers()) {
            Rows.alone(work, penstock);
            return;
        }
        checksum.verifySpark("lake.wide.merge_on_read");
        checksum.verifySpark("lake.wide.copy_on_write");
        boolean deletingWins = deleting.seconds() < rewriting.seconds();
        Rows.faster(work, penstock, deletingWins ? deleting : rewriting, 5);
        Rows.beside(work, penstock, deletingWins ? rewriting : deleting);
    }
}
