/**
 * Provides the prompt and the output formats of {@code lakehop sql}. It hands statements to the SQL
 * module's session, and prints the rows that come back.
 */
package io.lakehop.cli.sql;
