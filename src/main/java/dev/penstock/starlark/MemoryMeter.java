package dev.penstock.starlark;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the data that a script can reach. Live data cannot grow faster than its thread allocates, so the meter walks
 * the script's values only when the JVM's count of allocated bytes says that the limit may have been passed.
 */
final class MemoryMeter {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final AtomicInteger WALKS = new AtomicInteger();
    private static final int LARGE_ALLOCATION = 1 << 16;

    private final long limit;
    private long live;
    private long allocatedAtWalk;

    MemoryMeter(long limit) {
        this.limit = limit;
    }

    void restart() {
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
        // The floor keeps a script that lives just under its limit from spending its time on walks.
        if (allocated + wanted > Math.max(limit - live, limit / 4)) {
            live = new Walk().measure(roots);
            restart();
            if (live + wanted > limit) {
                throw exceeded("the script's data has outgrown");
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
    private static final class Walk implements Consumer<Object> {
        /** Remembering every short string would take more memory than counting a shared one twice. */
        private static final int REMEMBERED_BYTES = 256;

        private final int mark = WALKS.incrementAndGet();
        private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        private final ArrayDeque<Object> pending = new ArrayDeque<>();
        private final @Nullable Object[] recent = new Object[1024];
        private long total;

        long measure(@Nullable Object[] roots) {
            accept(roots);
            for (Object next = pending.poll(); next != null; next = pending.pollLast()) {
                if (next instanceof Value value) {
                    total += value.ownBytes();
                    value.forEachReference(this);
                } else if (next instanceof Iteration iteration) {
                    iteration.forEachReference(this);
                } else if (next instanceof Object[] frame) {
                    total += 16 + 4L * frame.length;
                    for (Object slot : frame) {
                        accept(slot);
                    }
                }
            }
            return total;
        }

        @Override
        public void accept(@Nullable Object value) {
            if (value instanceof Long number) {
                total += number >= -128 && number < 128 ? 0 : 24;
            } else if (value instanceof String text) {
                leaf(text, 44L + text.length(), text.length() < REMEMBERED_BYTES ? text.hashCode() : 0);
            } else if (value instanceof Container container) {
                if (container.visit(mark)) {
                    pending.add(container);
                }
            } else if (value instanceof Double number) {
                leaf(number, 24, number.hashCode());
            } else if (value instanceof BigInteger number) {
                leaf(number, 56 + number.bitLength() / 8, number.intValue());
            } else if (value instanceof BigDecimal number) {
                leaf(number, number.precision() < 19 ? 40 : 96 + number.precision() / 2, number.scale());
            } else if (value instanceof Layout layout) {
                if (seen.add(layout)) {
                    total += layout.ownBytes();
                    layout.forEachKey(this);
                }
            } else if (value != null && value != None.NONE && !(value instanceof Boolean) && seen.add(value)) {
                pending.add(value);
            }
        }

        private void leaf(Object value, long bytes, int hash) {
            int slot = hash & (recent.length - 1);
            if (recent[slot] != value && (bytes < REMEMBERED_BYTES || seen.add(value))) {
                recent[slot] = value;
                total += bytes;
            }
        }
    }
}
