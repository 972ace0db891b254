/**
 * Creates Kafka clients with safe settings, and explains their errors. It takes the config's {@code
 * kafka} section, and serves all code that reads or writes a pipeline's topics.
 */
package io.lakehop.kafka.client;
