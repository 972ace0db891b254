/**
 * Computes checksums of the source data, and of what a contender wrote to a topic or a table. The
 * benchmark compares them after each run, and discards a run whose output differs.
 */
package io.lakehop.bench.check;
