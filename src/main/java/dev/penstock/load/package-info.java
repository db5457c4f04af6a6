/** The one path that every model takes: plan, produce, apply, check, commit. The rules of kinds, cursors, schema change and checks are here. */
package dev.penstock.load;
