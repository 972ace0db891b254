/**
 * Computes a pipeline's status, lags and alerts. It takes the control topic's state and the topics'
 * offsets, and serves {@code lakehop status}, the status page and the metrics.
 */
package io.lakehop.kafka.status;
