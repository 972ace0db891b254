/**
 * Describes each table that hop 2 writes: its topic, its lake table and the present attempt. {@code
 * consume} makes these descriptions from the config and the control topic, and they travel with the
 * records to {@code write} and {@code commit}.
 */
package io.lakehop.lake.table;
