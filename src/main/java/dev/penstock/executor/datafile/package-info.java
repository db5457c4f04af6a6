/** Models whose file is their data. */
package dev.penstock.executor.datafile;
