package dev.penstock.run;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ThreadFactory;

/** Background threads, which never keep the process alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String job) {
        return new ThreadFactoryBuilder()
                .setNameFormat(job + "-%d")
                .setDaemon(true)
                .setThreadFactory(task -> {
                    Thread thread = new Thread(task);
                    // One that a request starts would inherit the web server's loader, and be reported as a leak when
                    // that stops.
                    thread.setContextClassLoader(Threads.class.getClassLoader());
                    return thread;
                })
                .build();
    }
}
