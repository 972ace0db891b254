/**
 * Checks that the lake equals its sources, and repairs mirrors through a resync. It reads MySQL,
 * Kafka and the lake beside the pipeline, and hands a report to {@code lakehop verify}.
 */
package io.lakehop.verify.compare;
