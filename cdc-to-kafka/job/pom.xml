<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>cdc-to-kafka-job</artifactId>
  <description>Hop 1: each table's lifecycle, publishing to Kafka, and the Flink job.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:cdc-to-kafka-mysql</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.iceberg</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-flink</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>cdc-to-kafka-mysql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Kafka's client brings it too. -->
    <dependency>
      <groupId>org.lz4</groupId>
      <artifactId>lz4-java</artifactId>
      <version>1.8.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
