/** What the data path and the adapters need of each other: types, errors, and the contracts that a connector or a file format implements. */
package dev.penstock.spi;
