/**
 * Reads the rows that were deleted and added between two snapshots of an Iceberg table, and tells
 * which snapshot holds at which cut. It takes committed tables from the catalog, and serves derived
 * tables and queries.
 */
package io.lakehop.iceberg.changes;
