/**
 * Plugs Hive 4 into the local stack's metastore server. The acceptance tests have hop 2 register
 * tables in it.
 */
package io.lakehop.metastore4;
