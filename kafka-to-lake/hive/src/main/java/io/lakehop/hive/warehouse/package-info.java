/**
 * Plugs the Hive target into the lake, by filling the {@code Warehouse} and {@code DataFileFormat}
 * hooks. Hop 2's job hands it table names and rows, which go into each table's private Iceberg
 * ledger.
 */
package io.lakehop.hive.warehouse;
