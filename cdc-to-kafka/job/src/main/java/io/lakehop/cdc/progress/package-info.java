/**
 * Works out how far hop 1 has come: its marks, its records' times, and its health. It samples
 * MySQL's clock, binlog end and replication status, and hands the results to {@code cdc.capture},
 * which writes them to Kafka.
 */
package io.lakehop.cdc.progress;
