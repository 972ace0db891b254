/**
 * Positions in a binlog and in a topic, and the feed that a lake table is built from. Hop 1
 * publishes them with its rows, and hop 2 stores them with each commit.
 */
package io.lakehop.model.position;
