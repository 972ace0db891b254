<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>core-kafka</artifactId>
  <description>The topics and their protocol, the control topic, and the status that is read from it.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-model</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.flink, org.apache.iceberg, com.mysql</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.12.2</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-compress</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${kafka-clients.version}</version>
    </dependency>
  </dependencies>
</project>
