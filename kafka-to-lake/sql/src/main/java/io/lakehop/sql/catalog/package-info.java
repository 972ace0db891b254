/**
 * Shows the lake's Iceberg and Hive tables as Flink SQL catalogs. Queries from {@code session} or
 * Flink's SQL client read and write the lake through them.
 */
package io.lakehop.sql.catalog;
