/**
 * Streams and decodes the binlog, and tracks its transactions and GTIDs. It takes raw events from
 * MySQL and hands rows and statements to the job's {@code BinlogListener}, which passes them to
 * {@code encode} and {@code ddl}.
 */
package io.lakehop.mysql.binlog;
