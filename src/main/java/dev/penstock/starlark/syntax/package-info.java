/** Turns Starlark source into a tree whose names are resolved, or into a list of its problems. */
package dev.penstock.starlark.syntax;
