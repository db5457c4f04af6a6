/** The benchmarks that {@code bin/bench} runs. They are programs, not tests: no build runs them. */
package dev.penstock.bench;
