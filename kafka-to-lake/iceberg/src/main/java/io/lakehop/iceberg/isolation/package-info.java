/**
 * Runs tables' work on background threads, so that a table which hangs on a server holds up no
 * other. Hop 2's operators and table maintenance hand it calls, and poll for the results.
 */
package io.lakehop.iceberg.isolation;
