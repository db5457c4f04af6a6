package dev.penstock.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/** One way to do a benchmark's work, and its times. Rounds are numbered from 0, and warming up counts. */
final class Contender {
    private final String name;
    private final IntConsumer prepare;
    private final IntFunction<?> work;
    private final List<Double> seconds = new ArrayList<>();
    private int rounds;

    /** {@code prepare} precedes each round and is not timed. What {@code work} returns is shown beside the round's time. */
    Contender(String name, IntConsumer prepare, IntFunction<?> work) {
        this.name = name;
        this.prepare = prepare;
        this.work = work;
    }

    Contender(String name, IntFunction<?> work) {
        this(name, round -> {}, work);
    }

    Contender warmUp(int times) {
        for (int i = 0; i < times; i++) {
            round("warming up");
        }
        return this;
    }

    /** They take turns, so that a change in the machine's speed falls on all alike. */
    static void race(int times, List<Contender> contenders) {
        for (int i = 0; i < times; i++) {
            contenders.forEach(contender -> contender.seconds.add(contender.round("timed")));
        }
    }

    String name() {
        return name;
    }

    int rounds() {
        return rounds;
    }

    /** The median of the timed rounds. */
    double seconds() {
        return seconds.stream().sorted().toList().get(seconds.size() / 2);
    }

    private double round(String kind) {
        prepare.accept(rounds);
        long start = System.nanoTime();
        Object detail = work.apply(rounds++);
        double taken = (System.nanoTime() - start) / 1e9;
        System.err.printf(Locale.ROOT, "    %s, %s: %.3f s %s%n", name, kind, taken, detail);
        return taken;
    }
}
