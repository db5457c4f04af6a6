/** Writes a model's rows as plain files under a path, with a journal beside them that makes a load whole or nothing. */
package dev.penstock.connector.format.output;
