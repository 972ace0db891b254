package io.lakehop.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a program that watches its jobs has them run. */
public interface Cluster {
  /** The options that it has already. */
  Configuration options();

  /** One for a new job, with these options over the cluster's. */
  StreamExecutionEnvironment environment(Configuration options);
}
