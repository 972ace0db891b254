/**
 * Runs the statements of {@code lakehop sql}. It takes SQL text from the command, runs it on
 * Lakehop's catalogs and Flink's connectors, and hands the rows to the command's printer.
 */
package io.lakehop.sql.session;
