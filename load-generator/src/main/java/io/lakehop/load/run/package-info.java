/**
 * Runs a workload on several threads at a rate, and measures its progress and latency. The shop and
 * the events hand it their writers, and it reports to the commands.
 */
package io.lakehop.load.run;
