/** Connections to outside systems, their grants to projects, and the encryption of every stored secret. */
package dev.penstock.connection;
