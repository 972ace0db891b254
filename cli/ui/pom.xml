<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>cli-ui</artifactId>
  <description>The status page.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:kafka-to-lake-*</lakehop.allowedModules>
    <lakehop.bannedLibraries>com.mysql</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>kafka-to-lake-job</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
