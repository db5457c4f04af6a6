/** Projects: their immutable versions, deploys and variables. */
package dev.penstock.project;
