/**
 * What a lake table's Iceberg metadata holds: layout, ownership, offsets, schema evolution and
 * rebuilds. {@code TableProvisioner} and {@code Committer} hand it changes, which it stores in that
 * metadata.
 */
package io.lakehop.iceberg.table;
