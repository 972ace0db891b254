package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** What the two jars for {@code flink run} hold, and what they leave to the cluster. */
class JobJarsTest {
  private static final String LOGGING =
      "(org/slf4j|org/apache/log4j|org/apache/logging|ch/qos/logback)/.*|(log4j|logback)[^/]*";
  private static final List<String> OF_HOP_1 =
      List.of("io/lakehop/cdc/", "com/mysql/", "com/github/shyiko/", "io/debezium/");
  private static final List<String> OF_HOP_2 =
      List.of("io/lakehop/lake/", "org/apache/iceberg/", "org/apache/hadoop/", "software/amazon/");

  @Test
  void eachJarHasItsOwnLibrariesAndNoneOfFlinksOrTheOtherHops() throws IOException {
    assertHolds(Flink.HOP_1, OF_HOP_1, OF_HOP_2, "org/apache/flink/(?!cdc/).*");
    assertHolds(Flink.HOP_2, OF_HOP_2, OF_HOP_1, "org/apache/flink/.*");
  }

  private static void assertHolds(Path jar, List<String> own, List<String> others, String flinks)
      throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      List<String> files =
          zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
      assertThat(own).allMatch(folder -> files.stream().anyMatch(file -> file.startsWith(folder)));
      assertThat(others)
          .noneMatch(folder -> files.stream().anyMatch(file -> file.startsWith(folder)));
      assertThat(files.stream().filter(Pattern.compile(flinks + "|" + LOGGING).asMatchPredicate()))
          .isEmpty();
    }
  }

  @Test
  void theConnectorsOverridesOfDebeziumAndTheBinlogClientWin() throws IOException {
    List<String> connectors =
        Stream.of(Servers.jars(Servers.HOME.resolve("cli/target")).split(File.pathSeparator))
            .filter(jar -> jar.matches(".*flink-connector-(mysql-cdc|debezium)-.*"))
            .toList();
    assertThat(connectors).hasSize(2);
    try (ZipFile shaded = new ZipFile(Flink.HOP_1.toFile())) {
      for (String connector : connectors) {
        try (ZipFile own = new ZipFile(connector)) {
          assertThat(own.stream().filter(entry -> entry.getName().matches("(io|com)/.*\\.class")))
              .isNotEmpty()
              .allMatch(entry -> shaded.getEntry(entry.getName()).getCrc() == entry.getCrc());
        }
      }
    }
  }
}
