/**
 * Runs: the queue, the workers that claim from it under a lease, each step's one committing transaction, and the logs and
 * reports that are kept. Schedules and alerts build on it through {@link dev.penstock.run.RunListener}.
 */
package dev.penstock.run;
