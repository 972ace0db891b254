/**
 * Runs a KDC and a Kerberized metastore for the acceptance tests. Hop 2 gets its tickets from the
 * KDC, and uses them to reach the metastore and HDFS.
 */
package io.lakehop.kerberos;
