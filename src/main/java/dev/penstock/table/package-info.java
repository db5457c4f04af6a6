/** A project's tables as users see them: the list, history and restore, cursors, and the lake's settings and upkeep. */
package dev.penstock.table;
