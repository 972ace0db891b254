/**
 * The {@code load} commands, which write a seeded sample shop or seeded events. They stand before
 * the data's way: they write to MySQL for hop 1, or to Kafka for hop 2.
 */
package io.lakehop.load;
