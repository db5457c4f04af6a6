/** The built-in sample catalog: the TPC-H tables at any scale, generated as they are read. */
package dev.penstock.connector.tpch;
