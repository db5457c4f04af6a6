/** Runs SQL models on the embedded engine. */
package dev.penstock.executor.duckdb;
