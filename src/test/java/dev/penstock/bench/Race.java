package dev.penstock.bench;

import java.util.List;
import java.util.stream.Stream;

/** Penstock and others at one piece of work on the wide table. Spark sits out when it is not wanted. */
abstract class Race implements Benchmark {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 3;

    final Stage stage;
    final WideTable table;
    private List<Contender> contenders = List.of();

    Race(Stage stage) {
        this.stage = stage;
        table = new WideTable(stage, WideTable.ROWS);
    }

    final void warmUp(List<Contender> ours, List<Contender> sparks) {
        contenders = Stream.concat(ours.stream(), sparks.stream().filter(spark -> stage.peers()))
                .toList();
        contenders.forEach(contender -> contender.warmUp(WARM_UP_ROUNDS));
    }

    @Override
    public final void measure() {
        Contender.race(ROUNDS, contenders);
    }
}
