/**
 * Runs Flink SQL's stock connectors as a peer in the benchmark. It moves MySQL's rows to the topics
 * that all lake peers read, and those topics to Iceberg or Hive.
 */
package io.lakehop.peer.flink;
