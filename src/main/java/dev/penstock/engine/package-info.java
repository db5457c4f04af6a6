/** Sandboxed DuckDB: instances under one memory budget, the checks on a user's SQL, and the binding of its names to sources. */
package dev.penstock.engine;
