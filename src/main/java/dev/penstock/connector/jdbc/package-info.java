/**
 * What the database connectors share: sessions, scans, pushdown and the steps of a load. A dialect states only how its
 * database differs. The generic {@code jdbc} connection type is here too.
 */
package dev.penstock.connector.jdbc;
