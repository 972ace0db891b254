/**
 * Runs a Flink cluster inside the {@code lakehop} process. The commands hand it hops and queries,
 * and it hands back their results and failures.
 */
package io.lakehop.flink.local;
