/**
 * Runs Spark as an independent reader of what hop 2 wrote. The acceptance tests send it SQL on
 * standard input, and get rows as JSON on standard output.
 */
package io.lakehop.spark;
