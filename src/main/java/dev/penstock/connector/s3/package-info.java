/** The {@code s3} connection: files in a bucket of S3, or of a service that speaks its protocol. */
package dev.penstock.connector.s3;
