package dev.penstock.connector.format.table;

import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** The rows of a file from its top, blank ones included. */
public interface RowReader extends Closeable {
    /** The next row, which is good until the next call, or null at the end. */
    @Nullable
    Row next();

    @Override
    void close();
}
