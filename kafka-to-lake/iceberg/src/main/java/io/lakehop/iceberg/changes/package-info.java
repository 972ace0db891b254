/**
 * Reads the rows that were deleted and added between two snapshots of an Iceberg table. It takes
 * committed tables from the catalog, and hands their changes to derived tables' queries.
 */
package io.lakehop.iceberg.changes;
