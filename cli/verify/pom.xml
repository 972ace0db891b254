<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>cli-verify</artifactId>
  <description>What check and verify find out. It asks both hops.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:cdc-to-kafka-*, io.lakehop:kafka-to-lake-*</lakehop.allowedModules>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>cdc-to-kafka-job</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>kafka-to-lake-sql</artifactId>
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
