package io.lakehop.bench;

import static java.util.stream.Collectors.joining;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Passes this JVM's options, from the launcher and the user, on to the contenders' JVMs. */
final class JvmOptions {
  /** Keeps the environment, properties and command lines out of recordings, which get shared. */
  static final String NO_SECRETS =
      Stream.of(
              "InitialEnvironmentVariable",
              "InitialSystemProperty",
              "JVMInformation",
              "SystemProcess")
          .map(event -> "jdk." + event + "#enabled=false")
          .collect(joining(","));

  private JvmOptions() {}

  private static Stream<String> own() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream();
  }

  /** The heap and {@code -XX} options, which affect speed. Every contender gets them. */
  static List<String> tuning() {
    return own().filter(option -> option.matches("-Xm.*|-XX:[+-]?\\w+(=[\\w.]+)?")).toList();
  }

  /** The options that start from an archive or make it, unless the user has chosen otherwise. */
  static List<String> classArchive(Path archive) {
    if (!System.getProperty("java.vm.info", "").contains("sharing")
        || own().anyMatch(option -> option.matches("-Xshare.*|-XX:.*Archive.*"))) {
      return List.of();
    }
    return Files.exists(archive)
        ? List.of("-XX:SharedArchiveFile=" + archive)
        : List.of("-XX:+RecordDynamicDumpInfo", "-Dlakehop.classArchive=" + archive);
  }

  static long heapBytes() {
    return Long.parseLong(
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .getVMOption("MaxHeapSize")
            .getValue());
  }

  /**
   * Writes an argument file that only its owner can read, since a property can be a password.
   * Options that open a port are left out.
   */
  static Path writeAll(Path folder) throws IOException {
    return Files.write(
        Files.createTempFile(Files.createDirectories(folder), "options", ""),
        own()
            .filter(option -> !option.contains("jdwp") && !option.contains("jmxremote"))
            .map(option -> '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
            .toList());
  }
}
