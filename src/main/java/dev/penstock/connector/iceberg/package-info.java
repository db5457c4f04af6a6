/** Reads Iceberg tables that others write, by path or through a REST catalog. Iceberg's library plans, and the engine reads. */
package dev.penstock.connector.iceberg;
