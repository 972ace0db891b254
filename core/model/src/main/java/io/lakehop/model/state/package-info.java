/**
 * The records of the control topic, as plain values. The jobs write them through {@code
 * io.lakehop.kafka}, and read them to resume, to find tables and to show the status.
 */
package io.lakehop.model.state;
