/**
 * A script's {@code save}. A column's type is known only after its last row, so rows go to disk in columns of tagged
 * values, and get their types as the engine reads them back.
 */
package dev.penstock.script.save;
