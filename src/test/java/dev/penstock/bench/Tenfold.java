package dev.penstock.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Each load of the wide table with 3 and with 30 million rows, timed once, and the server's resident memory meanwhile. */
final class Tenfold implements Benchmark {
    /** Ten times as long, and a fifth more for the noise of a single round. */
    private static final double GOAL = 12;

    private final Stage stage;
    private final WideTable small;
    private final WideTable large;
    private final List<Load> loads;

    private record Load(String name, Contender small, Contender large, AtomicLong smallPeak, AtomicLong largePeak) {}

    Tenfold(Stage stage) {
        this.stage = stage;
        small = new WideTable(stage, WideTable.ROWS);
        large = new WideTable(stage, 10 * WideTable.ROWS);
        // The second load reads what the first has written, which spares the disk another 30 million rows.
        loads = List.of(
                load(
                        "Delta to Postgres",
                        (project, table) -> table.deployToPostgres(project, table.createInPostgres("tenfold"))),
                load(
                        "Postgres to the lake",
                        (project, table) -> stage.deploy(project, "from pg.public.tenfold" + table.rows())),
                load("Delta to the lake", (project, table) -> stage.deploy(project, table.query())));
        loads.forEach(load -> load.small().warmUp(2));
    }

    private Load load(String name, BiConsumer<String, WideTable> deploy) {
        Stream.of(small, large).forEach(table -> deploy.accept(project(name, table), table));
        AtomicLong smallPeak = new AtomicLong();
        AtomicLong largePeak = new AtomicLong();
        return new Load(
                name, contender(name, small, smallPeak), contender(name, large, largePeak), smallPeak, largePeak);
    }

    private static String project(String load, WideTable table) {
        return load.toLowerCase(Locale.ROOT).replace(' ', '-') + "-" + table.rows();
    }

    private Contender contender(String load, WideTable table, AtomicLong peak) {
        return new Contender(
                "%,d rows".formatted(table.rows()),
                round -> {
                    peak.set(0);
                    // A table's first reader would otherwise pay for marking its rows as committed.
                    if (load.startsWith("Postgres")) {
                        stage.database().execute("vacuum (analyze) tenfold" + table.rows());
                    }
                    stage.database().execute("checkpoint");
                },
                round -> {
                    ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
                    sampler.scheduleAtFixedRate(
                            () -> peak.accumulateAndGet(residentMegabytes(), Math::max), 0, 250, TimeUnit.MILLISECONDS);
                    try {
                        return stage.reload(project(load, table));
                    } finally {
                        sampler.shutdown();
                    }
                });
    }

    private long residentMegabytes() {
        try {
            Process ps = new ProcessBuilder(
                            "ps",
                            "-o",
                            "rss=",
                            "-p",
                            Long.toString(stage.server().pid()))
                    .start();
            return Long.parseLong(ps.inputReader().readLine().strip()) / 1024;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void measure() {
        loads.forEach(load -> Contender.race(1, List.of(load.small(), load.large())));
    }

    @Override
    public void report() {
        for (WideTable table : List.of(small, large)) {
            WideTable.Checksum checksum = table.checksum();
            checksum.verifyPostgres("tenfold" + table.rows());
            loads.stream().skip(1).forEach(load -> checksum.verifyLake(project(load.name(), table)));
        }
        for (Load load : loads) {
            Rows.within("Tenfold, " + load.name(), load.large(), load.small(), GOAL);
            Rows.note(
                    "  resident memory at its peak",
                    "%s MB against %s MB".formatted(load.largePeak(), load.smallPeak()));
        }
    }
}
