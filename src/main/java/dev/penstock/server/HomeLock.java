package dev.penstock.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.web.Home;
import dev.penstock.web.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second server out of a home. The system lets go of the lock when the process ends, however it ends. */
final class HomeLock implements Closeable {
    /** Closing any channel to a file drops all of this process's locks on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    HomeLock(Home home) throws IOException {
        this.file = home.path().resolve("server.lock");
        if (!HELD.add(file)) {
            throw inUse(home, Long.toString(ProcessHandle.current().pid()));
        }
        this.channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            close();
            throw inUse(home, Files.readString(file).strip());
        }
        channel.truncate(0).write(UTF_8.encode(ProcessHandle.current().pid() + "\n"));
    }

    private static StartupException inUse(Home home, String process) {
        return new StartupException("Another Penstock server (process " + process + ") is already using " + home.path()
                + ". Stop it, or set PENSTOCK_HOME to another folder.");
    }

    @Override
    public void close() throws IOException {
        channel.close();
        HELD.remove(file);
    }
}
