/**
 * Commits the data files of each table through its owner, and reports the table's state. It takes
 * batches from {@code write}, hands them to the Iceberg module's {@code TableOwner}, and sends
 * reports to the control topic.
 */
package io.lakehop.lake.commit;
