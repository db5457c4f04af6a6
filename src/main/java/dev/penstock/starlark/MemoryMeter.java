package dev.penstock.starlark;

import com.google.common.collect.Sets;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the data that a script can reach. Live data cannot grow faster than its thread allocates, so the meter walks
 * the script's values only when the JVM's count of allocated bytes says that the limit may have been passed.
 */
final class MemoryMeter {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final AtomicInteger WALKS = new AtomicInteger();
    private static final int LARGE_ALLOCATION = 1 << 16;

    /** What all the scripts in this JVM may hold together, so that several runaways cannot fill the heap. */
    private static final long POOL = Runtime.getRuntime().maxMemory() / 2;

    private static final AtomicLong POOL_USED = new AtomicLong();
    private static final AtomicInteger RUNNING = new AtomicInteger();

    private final long limit;
    private long live;
    private long allocatedAtWalk;

    MemoryMeter(long limit) {
        this.limit = limit;
    }

    void start() {
        RUNNING.incrementAndGet();
        record(0);
    }

    void stop() {
        RUNNING.decrementAndGet();
        record(0);
    }

    private void record(long measured) {
        POOL_USED.addAndGet(measured - live);
        live = measured;
        allocatedAtWalk = THREADS.getCurrentThreadAllocatedBytes();
    }

    void check(@Nullable Object[] roots) {
        measureIfDue(0, roots);
    }

    void reserve(long bytes, @Nullable Object[] roots) {
        if (bytes > limit) {
            throw exceeded("one value would take " + size(bytes) + ", more than");
        }
        if (bytes >= LARGE_ALLOCATION) {
            measureIfDue(bytes, roots);
        }
    }

    private void measureIfDue(long wanted, @Nullable Object[] roots) {
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - allocatedAtWalk;
        long share = POOL / Math.max(1, RUNNING.get());
        long safe = Math.min(limit, share);
        // The floor keeps a script that lives near its limit from spending its time on walks.
        if (allocated + wanted > Math.max(safe - live, Math.max(safe, live) / 4)) {
            record(new Walk().measure(roots));
            if (live + wanted > limit) {
                throw exceeded("the script's data has outgrown");
            } else if (live + wanted > share && POOL_USED.get() + wanted > POOL) {
                throw StarlarkException.limit("the running scripts together have outgrown their memory limit of "
                        + size(POOL) + ", and this one needs " + size(live + wanted) + ". Keep less data at once");
            }
        }
    }

    private StarlarkException exceeded(String what) {
        return StarlarkException.limit(what + " the memory limit of " + size(limit) + ". Keep less data at once");
    }

    private static String size(long bytes) {
        return bytes < 1 << 20 ? (bytes >> 10) + " KB" : (bytes >> 20) + " MB";
    }

    /** Adds up reachable values. Frozen ones were counted by the library that made them. */
    private static final class Walk extends Traversal {
        /** Remembering every short string would take more memory than counting a shared one twice. */
        private static final int REMEMBERED_BYTES = 256;

        private final int mark = WALKS.incrementAndGet();
        private final @Nullable Object[] recent = new Object[1024];
        private final Set<Object> counted = Sets.newIdentityHashSet();
        private long total;

        long measure(@Nullable Object[] roots) {
            from(roots);
            return total;
        }

        @Override
        boolean enter(Container container) {
            return container.visit(mark);
        }

        @Override
        void found(Object value) {
            if (value instanceof Long number) {
                total += number >= -128 && number < 128 ? 0 : 24;
            } else if (value instanceof String text) {
                leaf(text, 44L + text.length(), text.length() < REMEMBERED_BYTES ? text.hashCode() : 0);
            } else if (value instanceof Container container) {
                total += container.ownBytes();
            } else if (value instanceof Value other) {
                leaf(other, other.ownBytes(), 0);
            } else if (value instanceof Double number) {
                leaf(number, 24, number.hashCode());
            } else if (value instanceof BigInteger number) {
                leaf(number, 56 + number.bitLength() / 8, number.intValue());
            } else if (value instanceof BigDecimal number) {
                leaf(number, number.precision() < 19 ? 40 : 96 + number.precision() / 2, number.scale());
            } else if (value instanceof Layout layout) {
                total += layout.ownBytes();
            } else if (value instanceof Object[] frame) {
                total += 16 + 4L * frame.length;
            }
        }

        private void leaf(Object value, long bytes, int hash) {
            int slot = hash & (recent.length - 1);
            if (recent[slot] != value && (bytes < REMEMBERED_BYTES || counted.add(value))) {
                recent[slot] = value;
                total += value instanceof String text && isWide(text) ? bytes + text.length() : bytes;
            }
        }

        /** Whether Java needs two bytes for each character. */
        private static boolean isWide(String text) {
            for (int i = 0; i < text.length(); i++) {
                if (text.charAt(i) > 0xFF) {
                    return true;
                }
            }
            return false;
        }
    }
}
