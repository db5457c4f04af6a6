/** What the file formats share: options, patterns of paths, sets of files, and writing under a path. */
package dev.penstock.connector.format;
