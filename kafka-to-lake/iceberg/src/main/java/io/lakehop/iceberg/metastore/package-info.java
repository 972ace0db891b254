/**
 * Talks to the Hive metastore, and spells names as Hive requires. No rows pass through it: the
 * {@code hive} catalog and the Hive target hand it table and partition definitions to look up or
 * store.
 */
package io.lakehop.iceberg.metastore;
