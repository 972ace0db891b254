/**
 * Runs a Hive metastore on Derby, in a JVM with a class path of its own. The local stack starts it,
 * hop 2 registers tables in it, and query engines look them up.
 */
package io.lakehop.stack.metastore;
