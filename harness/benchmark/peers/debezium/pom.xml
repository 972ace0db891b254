<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>peers</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>peer-debezium</artifactId>
  <description>The class path of Debezium's connectors in Kafka Connect.</description>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>peer-connect</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mysql</artifactId>
      <version>3.7.1.Final</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mariadb</artifactId>
      <version>3.7.1.Final</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-storage-file</artifactId>
      <version>3.7.1.Final</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
