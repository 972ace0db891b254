package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** What the two jars for {@code flink run} hold, and what they leave to the cluster. */
class JobJarsTest {
  private static final String LOGGING =
      "(org/slf4j|org/apache/log4j|org/apache/logging|ch/qos/logback)/.*|(log4j|logback)[^/]*";
  private static final List<String> OF_HOP_1 =
      List.of("io/lakehop/cdc/", "io/lakehop/mysql/", "com/mysql/", "com/github/shyiko/");
  private static final List<String> OF_HOP_2 =
      List.of(
          "io/lakehop/lake/",
          "io/lakehop/iceberg/",
          "io/lakehop/hive/",
          "io/lakehop/sql/",
          "org/apache/iceberg/",
          "org/apache/hadoop/",
          "software/amazon/");

  @Test
  void eachJarHasItsOwnLibrariesAndNoneOfFlinksOrTheOtherHops() throws IOException {
    assertHolds(Flink.HOP_1, OF_HOP_1, OF_HOP_2);
    assertHolds(Flink.HOP_2, OF_HOP_2, OF_HOP_1);
  }

  private static void assertHolds(Path jar, List<String> own, List<String> others)
      throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      List<String> files =
          zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
      assertThat(own).allMatch(folder -> files.stream().anyMatch(file -> file.startsWith(folder)));
      assertThat(others)
          .noneMatch(folder -> files.stream().anyMatch(file -> file.startsWith(folder)));
      assertThat(
              files.stream()
                  .filter(Pattern.compile("org/apache/flink/.*|" + LOGGING).asMatchPredicate()))
          .isEmpty();
    }
  }
}
