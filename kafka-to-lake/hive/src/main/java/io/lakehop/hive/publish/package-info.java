/**
 * Publishes a Hive table, with partition commit. It takes the rows that the table's owner has
 * committed to the ledger, moves them into partition folders, and registers those in the metastore.
 */
package io.lakehop.hive.publish;
