/**
 * The stored formats of control records and of row headers. Hop 1 and the load generator encode
 * with it, and hop 2 and the commands decode with it.
 */
package io.lakehop.kafka.protocol;
