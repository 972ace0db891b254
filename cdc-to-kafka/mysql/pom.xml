<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>cdc-to-kafka-mysql</artifactId>
  <description>Reads MySQL: connections, table definitions, DDL, the binlog, snapshot chunks, and rows as JSON.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-model</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.kafka, org.apache.flink, org.apache.iceberg</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>mysql-binlog-connector-java</artifactId>
      <version>0.41.5</version>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <version>${mysql-driver.version}</version>
      <exclusions>
        <exclusion>
          <groupId>com.google.protobuf</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.6-4</version>
    </dependency>
  </dependencies>
</project>
