/** What the file formats share: options, patterns of paths, and sets of files. */
package dev.penstock.connector.format;
