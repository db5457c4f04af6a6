/** Finds the type of a column from all its values as text, and respells them for the engine without loss. */
package dev.penstock.connector.format.values;
