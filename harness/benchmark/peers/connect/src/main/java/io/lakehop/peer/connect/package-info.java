/**
 * Runs Kafka Connect connectors as peers in the benchmark. Debezium moves MySQL's rows to Kafka,
 * and Iceberg's sink appends a topic to a table.
 */
package io.lakehop.peer.connect;
