/** MySQL and MariaDB as a source and a target, through MariaDB's driver. */
package dev.penstock.connector.mysql;
