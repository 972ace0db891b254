/**
 * The main loop of hop 1's CDC, which turns the binlog into row changes and lifecycle events, and
 * commits to Kafka. It takes decoded events from {@code mysql.binlog}, and hands rows and events to
 * the tables in {@code cdc.table}.
 */
package io.lakehop.cdc.capture;
