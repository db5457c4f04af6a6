package dev.penstock.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.testing.TestPostgres;
import dev.penstock.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Runs of two empty scripts over 20 projects, started at a fixed rate and each timed from when its request was due to the
 * reply that it has finished. The arguments are the runs a minute, and the seconds to warm up and to measure.
 */
public final class RunRate {
    private static final int PROJECTS = 20;
    private static final int CLIENTS = 4;

    private RunRate() {}

    public static void main(String[] arguments) {
        int perMinute = argument(arguments, 0, 4000);
        try (TestServer server = TestServer.start(TestServer.environment(TestPostgres.newDatabase()))) {
            for (int i = 0; i < PROJECTS; i++) {
                server.deploy("p" + i, Map.of("models/first.star", "pass", "models/second.star", "pass"));
            }
            ExecutorService clients = Executors.newCachedThreadPool();
            flatOut(server, clients, Duration.ofSeconds(argument(arguments, 1, 60)));
            Duration time = Duration.ofSeconds(argument(arguments, 2, 60));
            paced(server, clients, perMinute, time);
            System.out.printf("Flat out: %d runs a minute%n", flatOut(server, clients, time.dividedBy(4)));
        }
        System.exit(0);
    }

    private static void paced(TestServer server, ExecutorService clients, int perMinute, Duration time) {
        long gap = Duration.ofMinutes(1).toNanos() / perMinute;
        long start = System.nanoTime();
        List<CompletableFuture<Double>> runs = new ArrayList<>();
        for (int i = 0; i < time.toNanos() / gap; i++) {
            long due = start + i * gap;
            int number = i;
            Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(due - System.nanoTime()));
            runs.add(CompletableFuture.supplyAsync(
                    () -> {
                        run(server, number);
                        return (System.nanoTime() - due) / 1e6;
                    },
                    clients));
        }
        double[] millis =
                runs.stream().mapToDouble(CompletableFuture::join).sorted().toArray();
        System.out.printf(
                "%d runs at %.0f a minute: mean %.1f ms, median %.1f ms, 99th percentile %.1f ms%n",
                millis.length,
                millis.length * 60e9 / (System.nanoTime() - start),
                Arrays.stream(millis).average().orElseThrow(),
                millis[millis.length / 2],
                millis[millis.length * 99 / 100]);
    }

    private static long flatOut(TestServer server, ExecutorService clients, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        AtomicInteger runs = new AtomicInteger();
        Runnable client = () -> {
            while (System.nanoTime() < end) {
                run(server, runs.getAndIncrement());
            }
        };
        CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(client, clients))
                        .limit(CLIENTS)
                        .toArray(CompletableFuture[]::new))
                .join();
        return runs.get() * 60_000L / time.toMillis();
    }

    private static void run(TestServer server, int number) {
        server.post("projects/p" + number % PROJECTS + "/runs?wait=100&fail_on_error=true")
                .ok();
    }

    private static int argument(String[] arguments, int index, int otherwise) {
        return index < arguments.length ? Integer.parseInt(arguments[index]) : otherwise;
    }
}
