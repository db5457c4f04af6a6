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
                .build();
    }
}
