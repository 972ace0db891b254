/**
 * Holds the main class of {@code kafka-to-lake.jar}. It takes the arguments of {@code flink run},
 * and submits hop 2's job or the derived tables' jobs.
 */
package io.lakehop.lake;
