package io.lakehop.flink.local;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Iterator;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.util.NetUtils;

/**
 * Flink's Prometheus reporter on one address, which is loopback unless the reporter's {@code host}
 * names another. Flink's own has no such setting, and listens on all interfaces.
 */
public final class PrometheusEndpoint extends AbstractPrometheusReporter {
  private static final Pattern FACTORY_KEY =
      Pattern.compile("(metrics\\.reporter\\..+\\.)factory\\.class");
  private static final String HOST = "host";
  private static final String LOOPBACK = "127.0.0.1";
  private static final String DEFAULT_PORT = "9249";

  private final HTTPServer server;

  /** The reporter's factory, which Flink finds through the service loader. */
  public static final class Factory implements MetricReporterFactory {
    @Override
    public MetricReporter createMetricReporter(Properties properties) {
      MetricConfig options = (MetricConfig) properties;
      try {
        return new PrometheusEndpoint(
            options.getString(HOST, LOOPBACK), options.getString("port", DEFAULT_PORT));
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("This is not the reporter of Flink 1.20", e);
      }
    }
  }

  private PrometheusEndpoint(String host, String ports) throws IllegalAccessException {
    // The superclass has no getter for its registry.
    CollectorRegistry metrics = (CollectorRegistry) FieldUtils.readField(this, "registry", true);
    this.server = serve(metrics, host, ports);
    log.info("Metrics are served on {} port {}.", host, server.getPort());
  }

  private static HTTPServer serve(CollectorRegistry metrics, String host, String ports) {
    IllegalStateException failure =
        new IllegalStateException("Metrics can't be served on %s port %s.".formatted(host, ports));
    for (Iterator<Integer> port = NetUtils.getPortRangeFromString(ports); port.hasNext(); ) {
      try {
        return new HTTPServer(new InetSocketAddress(host, port.next()), metrics);
      } catch (IOException taken) {
        failure.addSuppressed(taken);
      }
    }
    throw failure;
  }

  /**
   * Replaces each of Flink's Prometheus reporters in a cluster's options with this one.
   *
   * @throws IOException for a host that is not this machine, which Flink would only log
   */
  static void replaceFlinks(Map<String, String> options) throws IOException {
    for (Map.Entry<String, String> option : options.entrySet()) {
      Matcher key = FACTORY_KEY.matcher(option.getKey());
      if (key.matches()
          && option.getValue().strip().equals(PrometheusReporterFactory.class.getName())) {
        option.setValue(Factory.class.getName());
        checkHost(key.group(1) + HOST, options.getOrDefault(key.group(1) + HOST, LOOPBACK));
      }
    }
  }

  private static void checkHost(String key, String host) throws IOException {
    try {
      new ServerSocket(0, 1, InetAddress.getByName(host)).close();
    } catch (IOException e) {
      throw new IOException("%s is '%s', which is no address of this machine".formatted(key, host));
    }
  }

  @Override
  public void close() {
    server.stop();
    super.close();
  }
}
