/**
 * Refuses statements that would change a table, a folder or a topic that a pipeline owns. A session
 * hands it each parsed statement before Flink runs it.
 */
package io.lakehop.sql.guard;
