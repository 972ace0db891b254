<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>local-stack</artifactId>
  <description>Real servers on loopback, for the demo and the tests.</description>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>contract</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <version>${mysql-driver.version}</version>
      <exclusions>
        <exclusion>
          <groupId>com.google.protobuf</groupId>
          <artifactId>protobuf-java</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Only for the build order: the broker runs in a JVM of its own. -->
      <groupId>io.lakehop</groupId>
      <artifactId>local-stack-kafka</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
