/**
 * Makes the plan that {@code lakehop check} prints, and that a run consults before it starts. No
 * data passes through it: it asks hop 1's {@code preflight} package, Kafka and the lake, and hands
 * the plan to the commands.
 */
package io.lakehop.verify.check;
