/**
 * Works out the changes that the binlog leaves out: cascades, the rest of a minimal row, and new
 * columns' values. It takes events from {@code cdc.capture}, finds the rows in their row index, and
 * sends them through {@code cdc.table}.
 */
package io.lakehop.cdc.unlogged;
