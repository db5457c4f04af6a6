/** Files of rows and cells, such as CSV files and sheets: where the table starts and ends, and its columns. */
package dev.penstock.connector.format.table;
