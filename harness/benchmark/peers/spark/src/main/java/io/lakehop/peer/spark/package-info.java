/**
 * Runs Spark Structured Streaming as a peer in the benchmark. It reads the generator's clicks from
 * Kafka, and appends them to Iceberg.
 */
package io.lakehop.peer.spark;
