<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kafka-to-lake-hive</artifactId>
  <description>The Hive target: parquet files in partition folders, the metastore, and partition commit.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-model, io.lakehop:kafka-to-lake-iceberg</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.kafka, com.mysql, org.apache.flink:flink-runtime, org.apache.flink:flink-streaming-java</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>kafka-to-lake-iceberg</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- These two only for PartitionCommitPolicy, which users' policies implement. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-files</artifactId>
      <version>${flink-extras.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-core</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
