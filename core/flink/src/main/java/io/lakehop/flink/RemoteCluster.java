package io.lakehop.flink;

import java.net.MalformedURLException;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The cluster of a program that {@code flink run} or a JobManager has started. */
public final class RemoteCluster implements Cluster {
  private final ExtraJars jars;
  private final Configuration options =
      Configuration.fromMap(
          StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());

  RemoteCluster(ExtraJars jars) throws MalformedURLException {
    this.jars = jars;
    jars.loadHere();
  }

  /** Whether the program runs within the JobManager. */
  public boolean isApplication() {
    return EmbeddedExecutor.NAME.equals(options.get(DeploymentOptions.TARGET));
  }

  /** Whether the program is to end once it has submitted its jobs. */
  public boolean isDetached() {
    return !isApplication() && !options.get(DeploymentOptions.ATTACHED);
  }

  @Override
  public Configuration options() {
    return options;
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration own) {
    StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
    jars.ship(options, own);
    job.configure(own);
    return job;
  }
}
