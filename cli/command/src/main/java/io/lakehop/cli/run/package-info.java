/**
 * Runs both hops and the derived tables on an embedded Flink. The commands hand it a config, and it
 * submits the jobs and prints their progress from the control topic.
 */
package io.lakehop.cli.run;
