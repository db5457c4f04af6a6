package dev.penstock.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** 200 tables of 1,000 rows, each made from the one before, in a new project every round. Then the same run again. */
final class Chain implements Benchmark {
    private static final int ROWS = 1000;

    private final Stage stage;
    private final int models;
    private final Contender first;
    private final Contender again;
    private final Contender spark;

    Chain(Stage stage) {
        this.stage = stage;
        models = stage.scaled(200);
        first = new Contender("Penstock", this::deploy, round -> run(round, "succeeded")).warmUp(8);
        again = new Contender("Unchanged", round -> run(round % first.rounds(), "skipped")).warmUp(24);
        spark = new Contender("Spark", this::runSpark).warmUp(stage.peers() ? 2 : 0);
    }

    @Override
    public void measure() {
        Contender.race(5, List.of(first, again));
        Contender.race(stage.peers() ? 1 : 0, List.of(spark));
    }

    @Override
    public void report() {
        String total = "select sum(amount) from %s.m" + (models - 1);
        List<String> expected = List.of(Integer.toString(ROWS * (models - 1)));
        assertThat(stage.client().query("chain" + (first.rounds() - 1), total.formatted("main")))
                .containsExactly(expected);
        String work = "Chain of " + models + " models";
        if (stage.peers()) {
            assertThat(stage.spark().sql(total.formatted("lake.chain" + (spark.rounds() - 1))))
                    .isEqualTo(expected);
            Rows.faster(work, first, spark, 5);
        }
        Rows.faster(work + ", unchanged", again, first, 20);
    }

    private static String model(String schema, int number) {
        return number == 0
                ? "select id, 0 as amount, concat('name ', id) as name from range(" + ROWS + ") t(id)"
                : "select id, amount + 1 as amount, name from " + schema + ".m" + (number - 1);
    }

    private void deploy(int round) {
        Map<String, String> files = new HashMap<>();
        for (int i = 0; i < models; i++) {
            files.put("models/m" + i + ".sql", model("main", i));
        }
        stage.client().deploy("chain" + round, files);
    }

    /** Gives the milliseconds of each phase, over all the steps. */
    private Map<String, Long> run(int round, String status) {
        JsonNode steps = stage.run("chain" + round, Map.of()).path("steps");
        assertThat(steps.valueStream().map(step -> step.path("status").asString()))
                .hasSize(models)
                .containsOnly(status);
        Map<String, Long> phases = new TreeMap<>();
        for (JsonNode step : steps) {
            step.at("/report/phases").forEachEntry((phase, time) -> phases.merge(phase, time.asLong(), Long::sum));
        }
        return phases;
    }

    private String runSpark(int round) {
        String schema = "lake.chain" + round;
        for (int i = 0; i < models; i++) {
            stage.spark().sql("create table " + schema + ".m" + i + " using iceberg as " + model(schema, i));
        }
        return "";
    }
}
