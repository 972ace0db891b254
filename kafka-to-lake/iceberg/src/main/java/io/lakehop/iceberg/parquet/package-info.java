/**
 * Encodes and decodes parquet files. Writers, compaction and the Hive target hand it rows for
 * storage, and it hands stored rows to the key index, compaction and the readers of changes.
 */
package io.lakehop.iceberg.parquet;
