/**
 * Reads an Iceberg table as a Flink SQL changelog, deletes included. It takes row changes from the
 * Iceberg module's {@code TableChanges}, and hands them to derived tables and streaming queries.
 */
package io.lakehop.sql.changelog;
