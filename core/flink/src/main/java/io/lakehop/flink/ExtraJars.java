package io.lakehop.flink;

import io.lakehop.model.config.Config;
import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.util.MutableURLClassLoader;

/**
 * The config's {@code lake.jars}. They join the job's own class loader, since Hadoop, Iceberg and
 * JDBC would not look in another, and they need to exist only where the job is submitted.
 */
record ExtraJars(List<URI> files) {

  static ExtraJars of(Config config) {
    List<String> jars = config.lake() == null ? List.of() : config.lake().jars();
    return new ExtraJars(jars.stream().map(jar -> Path.of(jar).toUri()).toList());
  }

  /** For the check that comes before the submission. */
  void loadHere() throws MalformedURLException {
    if (getClass().getClassLoader() instanceof MutableURLClassLoader loader) {
      for (URI file : files) {
        loader.addURL(file.toURL());
      }
    }
  }

  /** The cluster's list has the job's own jar, which stays first whatever the options add. */
  void ship(Configuration cluster, Configuration options) {
    options.set(
        PipelineOptions.JARS,
        Stream.of(listed(cluster), listed(options), files.stream().map(URI::toString).toList())
            .flatMap(List::stream)
            .distinct()
            .toList());
  }

  private static List<String> listed(Configuration options) {
    return options.getOptional(PipelineOptions.JARS).orElse(List.of());
  }
}
