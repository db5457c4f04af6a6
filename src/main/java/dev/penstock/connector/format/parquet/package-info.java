/** Parquet files. */
package dev.penstock.connector.format.parquet;
