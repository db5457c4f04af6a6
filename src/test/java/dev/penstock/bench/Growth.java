package dev.penstock.bench;

import dev.penstock.bench.Increments.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The same small loads, appended and merged, into a table that has grown and into one that has not. */
final class Growth implements Benchmark {
    private static final int ROUNDS = 11;

    private final List<Pair> pairs;

    private record Pair(String work, Increments grown, Increments fresh) {}

    private Growth(Function<Kind, Pair> pair) {
        pairs = Stream.of(Kind.values()).map(pair).toList();
    }

    /** In 30 million rows and in 3 million. */
    static Growth ofRows(Stage stage) {
        return new Growth(kind -> new Pair(
                "1,000 recent rows, " + kind,
                filled(stage, kind, new WideTable(stage, 10 * WideTable.ROWS)),
                filled(stage, kind, new WideTable(stage, WideTable.ROWS))));
    }

    /** Around the 1,000th commit and around the 10th. No upkeep runs in between. */
    static Growth ofCommits(Stage stage) {
        return new Growth(
                kind -> new Pair("Commit, " + kind, aged(stage, kind, stage.scaled(1000)), aged(stage, kind, 10)));
    }

    private static Increments filled(Stage stage, Kind kind, WideTable table) {
        Increments increments =
                new Increments(stage, kind, "in %,d".formatted(table.rows()), table.query(), table.rows());
        increments.contender().warmUp(20);
        return increments;
    }

    private static Increments aged(Stage stage, Kind kind, int commits) {
        Increments increments =
                new Increments(stage, kind, "number %,d".formatted(commits), WideTable.generate("0", "1000", 1), 1000);
        increments.contender().warmUp(commits - 2 - ROUNDS / 2);
        return increments;
    }

    @Override
    public void measure() {
        for (Pair pair : pairs) {
            Contender.race(
                    ROUNDS, List.of(pair.grown().contender(), pair.fresh().contender()));
        }
    }

    @Override
    public void report() {
        for (Pair pair : pairs) {
            pair.grown().verify();
            pair.fresh().verify();
            Rows.within(pair.work(), pair.grown().contender(), pair.fresh().contender(), Increments.GOAL);
        }
    }
}
