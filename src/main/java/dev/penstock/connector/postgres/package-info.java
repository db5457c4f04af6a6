/** PostgreSQL as a source and a target, both through binary COPY. */
package dev.penstock.connector.postgres;
