/**
 * Wraps hop 1 as a Flink job of one task. The command line or the jar's main class submits it, and
 * it hands all work to {@code Capture}.
 */
package io.lakehop.cdc.job;
