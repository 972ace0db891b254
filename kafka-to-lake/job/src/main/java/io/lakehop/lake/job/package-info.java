/**
 * Checks hop 2's setup and builds its Flink job. The job takes records from {@code consume} through
 * {@code write} to {@code commit}.
 */
package io.lakehop.lake.job;
