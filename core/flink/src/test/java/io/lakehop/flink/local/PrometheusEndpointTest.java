package io.lakehop.flink.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.condition.OS.LINUX;

import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrometheusEndpointTest {
  @TempDir private Path folder;

  /** On Linux, a server on all interfaces answers at both of these loopback addresses. */
  @ParameterizedTest
  @EnabledOnOs(LINUX)
  @CsvSource({"'', 127.0.0.1, 127.0.0.2", "'host: 127.0.0.2', 127.0.0.2, 127.0.0.1"})
  @SuppressWarnings("try") // The cluster only has to run.
  void metricsAreServedOnOneAddress(String setting, String served, String other) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (LocalFlink flink = start("port: " + port + ", " + setting)) {
      assertThat(scrape(served, port)).contains("flink_jobmanager_Status_JVM_Memory_Heap_Used");
      assertThatThrownBy(() -> scrape(other, port)).isInstanceOf(ConnectException.class);
    }
  }

  @Test
  void aHostThatIsNoAddressIsAnError() {
    assertThatThrownBy(() -> start("host: '[nowhere]'"))
        .hasMessageContaining("metrics.reporter.prom.host is '[nowhere]'");
  }

  private LocalFlink start(String settings) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            """
            name: watched
            lake: {iceberg: {catalog: {type: hadoop, warehouse: warehouse}}}
            flink:
              metrics.reporter.prom: {factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory, %s}
            """
                .formatted(settings));
    return new LocalFlink(ConfigReader.read(file, ConfigPart.LAKE), folder);
  }

  private static String scrape(String host, int port) throws IOException {
    URI page = URI.create("http://" + host + ":" + port + "/metrics");
    try (InputStream in = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
