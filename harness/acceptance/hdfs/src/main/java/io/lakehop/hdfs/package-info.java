/**
 * Runs a single-node HDFS for the acceptance tests. Hop 2 writes its files there, and the tests'
 * readers read them back.
 */
package io.lakehop.hdfs;
