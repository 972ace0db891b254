/**
 * The entry class of {@code cdc-to-kafka.jar}. Flink calls it with a config file, and it submits
 * the job in {@code cdc.job}, which moves rows from MySQL to Kafka.
 */
package io.lakehop.cdc;
