/**
 * Parses logged statements for schema evolution, and tells whether they changed rows without row
 * events. It takes statements from {@code binlog}, and gives the job the affected tables and their
 * next definitions.
 */
package io.lakehop.mysql.ddl;
