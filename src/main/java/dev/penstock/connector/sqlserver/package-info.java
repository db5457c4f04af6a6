/** SQL Server and Azure SQL as a source, and as a target through the driver's bulk copy. */
package dev.penstock.connector.sqlserver;
