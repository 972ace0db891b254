/**
 * Snapshots tables in chunks without row locks, while the binlog keeps streaming. It queries MySQL
 * and encodes rows with {@code encode}, and hands them to the job, which merges them into the
 * binlog stream.
 */
package io.lakehop.mysql.snapshot;
