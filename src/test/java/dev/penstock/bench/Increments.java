package dev.penstock.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.Map;

/** A table of the wide rows that takes 1,000 recent ones in each run, by its key and cursor. */
final class Increments {
    /** "About the same", as a ratio of times. */
    static final double GOAL = 1.5;

    private static final int BATCH = 1000;

    /** A merge's batch is half changed rows and half new ones. */
    enum Kind {
        APPEND(BATCH),
        MERGE(BATCH / 2);

        private final int newRows;

        Kind(int newRows) {
            this.newRows = newRows;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Stage stage;
    private final Kind kind;
    private final String project;
    private final int firstRows;
    private final Contender contender;

    /** Loads the first rows, whose IDs count from 0. */
    Increments(Stage stage, Kind kind, String name, String firstQuery, int firstRows) {
        this.stage = stage;
        this.kind = kind;
        this.firstRows = firstRows;
        project = kind + "-" + name.replaceAll("\\W", "");
        String directives = "-- @kind: " + kind + "\n-- @unique_key: id\n-- @incremental: updated_at\n";
        stage.deploy(project, directives + firstQuery);
        stage.load(project, Map.of());
        String end = "getvariable('rows')::bigint";
        // The quantity differs from run to run, so a row that comes again has changed.
        stage.deploy(
                project,
                directives + "select * replace (" + end + "::int as quantity) from ("
                        + WideTable.generate(end + " - " + BATCH, end, 1) + ")");
        contender = new Contender(
                name, round -> stage.load(project, Map.of("variables", Map.of("rows", "" + rowsAfter(round + 1)))));
    }

    Contender contender() {
        return contender;
    }

    private long rowsAfter(int rounds) {
        return firstRows + (long) rounds * kind.newRows;
    }

    void verify() {
        long rows = rowsAfter(contender.rounds());
        assertThat(stage.client()
                        .query(
                                project,
                                "select count(*), sum(id), count(*) filter (quantity = " + rows + ") from main.t")
                        .get(0))
                .containsExactly("" + rows, "" + rows * (rows - 1) / 2, "" + BATCH);
    }
}
