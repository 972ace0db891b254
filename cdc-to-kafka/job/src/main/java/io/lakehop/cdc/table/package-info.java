/**
 * Each captured table in the running job: its topic, its schema history, its snapshots, and the
 * code that carries out the lifecycle's actions. It takes binlog changes from {@code cdc.capture}
 * and chunks from {@code mysql.snapshot}, and merges them into the table's topic through {@code
 * kafka.publish}.
 */
package io.lakehop.cdc.table;
