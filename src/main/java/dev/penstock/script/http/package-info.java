/** A script's {@code http} and {@code oauth}: retries, redirects, pages, and credentials that stay with their origin. */
package dev.penstock.script.http;
