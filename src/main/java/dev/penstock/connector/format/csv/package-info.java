/** CSV and TSV files. */
package dev.penstock.connector.format.csv;
