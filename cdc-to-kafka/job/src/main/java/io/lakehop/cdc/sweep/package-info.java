/**
 * Tasks that read a table's own topic back, to find keys to delete after a snapshot and keys that
 * two rows may share. The schedulers in {@code cdc.table} run them, and merge their results into
 * the topic.
 */
package io.lakehop.cdc.sweep;
