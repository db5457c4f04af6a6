/** Questions about a project that change nothing: SQL queries, the plan of a proposed version, and column lineage. */
package dev.penstock.query;
