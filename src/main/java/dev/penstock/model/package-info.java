/** Reads a project's files into models, their directives and their graph. It runs nothing. */
package dev.penstock.model;
