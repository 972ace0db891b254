/**
 * Table maintenance: compaction, snapshot expiry, orphan removal and the erasure of deleted values.
 * It reads what a table's owner has committed, and commits rewritten files through that owner.
 */
package io.lakehop.iceberg.maintenance;
