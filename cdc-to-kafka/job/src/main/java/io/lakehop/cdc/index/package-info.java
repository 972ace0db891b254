/**
 * The row index: a store on local disk that finds a table's latest record by its key or by a
 * foreign key's value. It knows only bytes, which {@code cdc.table} gives it as they are sent to
 * Kafka.
 */
package io.lakehop.cdc.index;
