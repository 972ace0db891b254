/**
 * Turns Kafka records into Iceberg rows, for {@code write}, which passes each record in and writes
 * the row to a file. It also works out a stream's columns from the changes that {@code format}
 * reads.
 */
package io.lakehop.lake.decode;
