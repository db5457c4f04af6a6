package dev.penstock.bench;

/** One benchmark. Its constructor prepares the data and warms the contenders up. */
interface Benchmark {
    /** The timed part, and as little else as can be. */
    default void measure() {}

    /** Verifies what the contenders made, and prints the rows. */
    void report();
}
