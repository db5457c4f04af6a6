/**
 * What a script sees of its step, and where it may connect. The modules are in the packages below. They keep no state
 * and find their step through the running thread, so a library that ran once serves every step of a run.
 */
package dev.penstock.script;
