/**
 * The one writer of the tables' topics, in Kafka transactions. Hop 1 and the load generator hand it
 * encoded rows and states, which hop 2 reads once they are committed.
 */
package io.lakehop.kafka.publish;
