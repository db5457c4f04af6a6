/** JSON and JSON Lines files. */
package dev.penstock.connector.format.json;
