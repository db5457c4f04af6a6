/** The {@code http} connection type: an API's base URL and credentials, for scripts. */
package dev.penstock.connector.http;
