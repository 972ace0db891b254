/**
 * Keeps each derived table equal to the result of its query, with one Flink job per table. A job
 * takes its sources' changes from {@code changelog}, and hands upserts to the Iceberg module's
 * {@code TableOwner}.
 */
package io.lakehop.sql.derive;
