/**
 * Makes each Iceberg commit, with its position deletes and its offsets. The table's owner and table
 * maintenance hand it files and keys, and it hands a new snapshot to the catalog.
 */
package io.lakehop.iceberg.commit;
