/**
 * A Hive table's columns, partition values, folders and parquet files. Writers and the publisher
 * hand it rows in the ledger's schema, and it writes the files that Hive's readers query.
 */
package io.lakehop.hive.files;
