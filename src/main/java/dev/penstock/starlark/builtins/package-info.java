/** What Starlark can do with its values: operators, indexing, formatting, methods and the universal functions. */
package dev.penstock.starlark.builtins;
