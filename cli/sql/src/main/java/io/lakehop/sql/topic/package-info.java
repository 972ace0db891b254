/**
 * Shows a pipeline's topics as the Flink SQL catalog {@code kafka}. It takes schemas from the
 * control topic and records from Flink's Kafka connector, and hands rows to a session's queries.
 */
package io.lakehop.sql.topic;
