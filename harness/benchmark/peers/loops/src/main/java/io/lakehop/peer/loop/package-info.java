/**
 * Runs plain loops over the client libraries, as the benchmark's measure of the machine. They copy
 * MySQL's rows to Kafka, and append a topic to Iceberg.
 */
package io.lakehop.peer.loop;
