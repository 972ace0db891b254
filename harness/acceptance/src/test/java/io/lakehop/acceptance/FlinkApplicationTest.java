package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.stack.FlinkCluster;
import io.lakehop.stack.FlinkRelease;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hop 2 in application mode, on a cluster with an older Hadoop and no UTF-8 locale. */
class FlinkApplicationTest {

  @Test
  void writesToHdfsThroughTheClustersOwnHadoopAndEnds() throws IOException {
    runOn(FlinkRelease.FLINK_1, "application");
  }

  @Test
  @Tag("full")
  void doesTheSameOnFlink2() throws IOException {
    runOn(FlinkRelease.FLINK_2, "application2");
  }

  private static void runOn(FlinkRelease release, String name) throws IOException {
    String tables =
        """
        CREATE TABLE `größe` (id INT PRIMARY KEY, `名` VARCHAR(9)) CHARSET utf8mb4;
        INSERT INTO `größe` VALUES (1, 'Köln 😀'), (2, '日本');
        CREATE TABLE city (id INT PRIMARY KEY, name VARCHAR(9)) CHARSET utf8mb4;
        INSERT INTO city VALUES (1, 'Köln')
        """;
    try (Mirror mirror =
        Mirror.of(name, tables)
            .withHive()
            .inLake("hadoop-conf-dir: " + Servers.hdfs().confDir())
            .inCatalog(
                Map.of("type", "hadoop", "warehouse", Servers.hdfs().logicalUri() + "/" + name))
            .append("tables: {%s.city: {hive: {partition-by: [name]}}}".formatted(name))) {
      Path config = mirror.folder.resolve("lakehop.yaml");
      try (LocalPipeline hop1 =
          new LocalPipeline(ConfigReader.read(config, ConfigPart.MYSQL, ConfigPart.KAFKA))) {
        assertThat(hop1.catchUp(() -> false)).isTrue();
      }
      List<String> arguments =
          Flink.application(Flink.HOP_2, "io.lakehop.lake.KafkaToLakeJob", config);
      try (Flink flink =
          new Flink("flink-" + name, release, new FlinkCluster.Setup(1, hadoop(), arguments))) {
        flink.cluster.startTaskManager("only");
        Flink.until(flink.cluster::hasEnded);
        assertThat(Files.readString(flink.folder.resolve("jobmanager/server.log")))
            .contains("Hadoop version: 3.3.", "switched from state RUNNING to FINISHED")
            .contains("error: " + name + ".city is blocked");
      }
      mirror.assertEqual("größe");
      mirror.assertEqualInHive("größe");
      mirror.assertEqual("city");
      assertThat(mirror.log().problem(mirror.state("city")).orElseThrow().message())
          .as("a folder on local disk, which the locale can't name")
          .contains("In Hive", "name=Köln", "LC_ALL=C.UTF-8");
    }
  }

  /** Spark's, which is of the line before ours. */
  private static List<Path> hadoop() {
    String spark = Servers.jars(Servers.HOME.resolve("harness/acceptance/spark-reader/target"));
    return Stream.of(spark.split(File.pathSeparator))
        .filter(jar -> jar.matches(".*/(hadoop-client-(api|runtime)|commons-logging)-[^/]*"))
        .map(Path::of)
        .toList();
  }
}
