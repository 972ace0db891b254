/**
 * Runs a Kafka broker in a JVM with a class path of its own. The local stack starts it to carry the
 * topics between the hops.
 */
package io.lakehop.stack.kafka;
