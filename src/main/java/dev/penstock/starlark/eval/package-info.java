/**
 * Runs Starlark. {@link dev.penstock.starlark.eval.Program} is the way in.
 *
 * <p>Each function becomes a small JVM class the first time that it is called, so that the JVM's compiler sees each
 * call site and operator apart. Variables are in arrays and not in JVM locals: closures share them that way, a long
 * function can be split into several methods, and the memory limit can find them.
 */
package dev.penstock.starlark.eval;
