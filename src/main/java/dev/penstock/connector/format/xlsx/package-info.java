/** Excel workbooks. */
package dev.penstock.connector.format.xlsx;
