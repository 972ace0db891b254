package io.lakehop.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster, local or remote, for a program that submits and watches its own jobs. */
public interface Cluster {
  /** The cluster's own options. */
  Configuration options();

  /** An environment for a new job, in which these options override the cluster's. */
  StreamExecutionEnvironment environment(Configuration options);
}
