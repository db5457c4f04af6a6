package dev.penstock.run;

import dev.penstock.script.TestApi;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds script models in the middle of their step until the test lets them go on. */
public final class Gate implements AutoCloseable {
    private final Semaphore passes = new Semaphore(0);
    private final AtomicInteger arrived = new AtomicInteger();
    private final TestApi api = new TestApi().on("/gate", call -> {
        arrived.incrementAndGet();
        passes.acquire();
        call.reply("{}");
    });

    /** A script that waits here, and then saves one row. */
    public String script() {
        return "http.get('" + api.url() + "/gate', timeout=120)\nsave.row({'id': 1})\n";
    }

    public int arrivals() {
        return arrived.get();
    }

    public void awaitArrivals(int count) {
        TestRuns.eventually().until(() -> arrived.get() >= count);
    }

    public void open() {
        passes.release(100_000);
    }

    @Override
    public void close() {
        open();
        api.close();
    }
}
