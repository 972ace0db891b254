/**
 * What the Flink jobs share: options, submission, stateless sources and metrics. Each hop hands it
 * a {@code Hop}, which it submits to a cluster under {@code flink run}.
 */
package io.lakehop.flink;
