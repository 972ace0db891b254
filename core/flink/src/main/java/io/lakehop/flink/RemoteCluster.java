package io.lakehop.flink;

import io.lakehop.model.config.Config;
import io.lakehop.model.process.JdbcDrivers;
import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.MutableURLClassLoader;

/** The cluster of a program that {@code flink run} or a JobManager has started. */
public final class RemoteCluster implements Cluster {
  /**
   * The config's {@code lake.jars}, which need to exist only where the job is submitted. They join
   * the job's own class loader, because Hadoop, Iceberg and JDBC look in no other.
   */
  private final List<URI> jars;

  private final Configuration options =
      Configuration.fromMap(
          StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());

  RemoteCluster(Config config) {
    List<String> paths = config.lake() == null ? List.of() : config.lake().jars();
    this.jars = paths.stream().map(jar -> Path.of(jar).toUri()).toList();
  }

  /** Loads the user's jars and JDBC drivers in this JVM, for the work before a submission. */
  void loadJars() throws MalformedURLException {
    if (getClass().getClassLoader() instanceof MutableURLClassLoader loader) {
      for (URI jar : jars) {
        loader.addURL(jar.toURL());
      }
    }
    JdbcDrivers.register();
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
    // The cluster's list holds the job's own jar, which must stay first.
    own.set(
        PipelineOptions.JARS,
        Stream.of(jarsIn(options), jarsIn(own), jars.stream().map(URI::toString).toList())
            .flatMap(List::stream)
            .distinct()
            .toList());
    job.configure(own);
    return job;
  }

  private static List<String> jarsIn(Configuration options) {
    return options.getOptional(PipelineOptions.JARS).orElse(List.of());
  }
}
