/**
 * A table's lifecycle in hop 1, as one pure function from a state and an event to a state and
 * actions; start at {@link io.lakehop.cdc.lifecycle.Lifecycle}. No rows pass through it: the job's
 * {@code LifecycleRunner} and the {@code DryRun} of {@code check} send it events, and act on what
 * it returns.
 */
package io.lakehop.cdc.lifecycle;
