package dev.penstock.spi;

/** A connection that answers {@code remote_query}. */
public interface QueryReader extends Link {
    /** The result of a user's query in the system's own dialect. It must not be able to change anything there. */
    Source query(String sql, Work work);
}
