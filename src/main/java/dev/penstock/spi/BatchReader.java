package dev.penstock.spi;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** An Arrow reader for a source that fills one batch after another. */
public abstract class BatchReader extends ArrowReader {
    private final Schema schema;

    protected BatchReader(List<Column> columns, BufferAllocator allocator) {
        super(allocator);
        this.schema = ArrowTypes.schema(columns);
    }

    /**
     * Fills the batch's empty vectors and gives the number of rows, or zero at the end. The engine calls it from its own
     * threads, one at a time, and cannot be cancelled while it blocks: unblock it with {@link Cancellation#onCancel}.
     */
    protected abstract int fill(VectorSchemaRoot batch) throws IOException;

    @Override
    public final boolean loadNextBatch() throws IOException {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        // The engine may still be reading the last batch's buffers, so they are let go and not written over.
        batch.allocateNew();
        int rows = fill(batch);
        batch.setRowCount(rows);
        return rows > 0;
    }

    @Override
    public final long bytesRead() {
        return 0;
    }

    @Override
    protected final Schema readSchema() {
        return schema;
    }
}
