/**
 * Decides which of a stream's changes a mirror must apply, when producers repeat records or move
 * keys between partitions. It takes records from {@code write} and from verification, and hands
 * them rows.
 */
package io.lakehop.lake.order;
