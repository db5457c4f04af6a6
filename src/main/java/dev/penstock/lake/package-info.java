/** Iceberg tables whose Parquet is read and written by DuckDB, and their catalog in Penstock's own Postgres. */
package dev.penstock.lake;
