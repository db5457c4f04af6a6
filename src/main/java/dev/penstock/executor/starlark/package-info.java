/** Runs Starlark and YAML models, and checks them and their libraries at deploy time. */
package dev.penstock.executor.starlark;
