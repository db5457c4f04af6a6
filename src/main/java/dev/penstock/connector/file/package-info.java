/** The {@code file} connection: a folder on the server, with no way out of it. */
package dev.penstock.connector.file;
