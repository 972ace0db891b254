/**
 * Refuses or repairs the SQL that Flink would answer wrongly, and explains Flink's errors. {@code
 * session} and {@code derive} pass each statement through it before planning, and each job before
 * submission.
 */
package io.lakehop.sql.check;
