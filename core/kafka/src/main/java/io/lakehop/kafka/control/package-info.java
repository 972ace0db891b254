/**
 * Reads the control topic, and writes its heartbeats, reports and requests. It hands the tables'
 * schemas and states from hop 1 to hop 2, and from both to {@code status}.
 */
package io.lakehop.kafka.control;
