/**
 * Finds the tables to write, supervises their attempts, and reads their topics from the offsets
 * that the lake tables have stored. It takes records from Kafka and hands them to {@code write}.
 */
package io.lakehop.lake.consume;
