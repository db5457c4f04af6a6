package dev.penstock.spi;

/** An open connection. Unless its kind says otherwise it serves one {@link Work}, and is closed after its scans. */
public interface Link extends AutoCloseable {
    /** Reaches the system with the connection's credentials, or throws saying why not. It gives up within 15 seconds. */
    void test();

    @Override
    void close();
}
