/** Starts the server: its settings, its home folder, the embedded Postgres and the beans that features share. */
package dev.penstock.server;
