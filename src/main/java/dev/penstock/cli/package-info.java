/** The command line. Only {@code serve} and {@code demo} start the server; the other commands are REST clients. */
package dev.penstock.cli;
