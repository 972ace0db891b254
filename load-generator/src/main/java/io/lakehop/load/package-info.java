/**
 * The {@code load} commands, with their options and output. They hand a user's options to the
 * workloads in {@code shop} and {@code events}, and print the results.
 */
package io.lakehop.load;
