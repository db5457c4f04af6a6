/** Masks secrets in text before it is stored or shown. It depends on nothing else in Penstock. */
package dev.penstock.redact;
