/** Delta tables on any store of files. Delta Kernel reads the log, and the engine reads and writes the data. */
package dev.penstock.connector.delta;
