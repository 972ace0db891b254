/**
 * Reads and compares table definitions and maps their types, for which {@code MySqlType} lists the
 * places that a new MySQL type touches. It takes definitions from {@code information_schema} or
 * {@code ddl}, and gives schemas to {@code encode}, {@code snapshot} and the job.
 */
package io.lakehop.mysql.schema;
