/**
 * Times Lakehop and its peers on generated data, each in a child JVM. {@code lakehop bench} hands
 * it the options, and hands its verified results to {@code bench.report}.
 */
package io.lakehop.bench;
