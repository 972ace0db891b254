<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kafka-to-lake-job</artifactId>
  <description>Hop 2: reading and decoding topics, replay, and the Flink job.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:kafka-to-lake-iceberg, io.lakehop:kafka-to-lake-hive</lakehop.allowedModules>
    <lakehop.bannedLibraries>com.mysql, org.apache.flink:flink-table-*</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-flink</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>kafka-to-lake-hive</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
