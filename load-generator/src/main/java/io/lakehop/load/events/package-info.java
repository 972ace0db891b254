/**
 * Seeded clicks and product views. It sends them to plain Kafka topics, which hop 2 reads as
 * streams.
 */
package io.lakehop.load.events;
