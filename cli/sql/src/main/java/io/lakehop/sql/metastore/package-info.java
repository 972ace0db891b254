/**
 * Shows a whole Hive metastore as the Flink SQL catalog {@code hive}. A session's queries read
 * Lakehop's tables through {@code catalog}, and all others through Flink's Hive connector.
 */
package io.lakehop.sql.metastore;
