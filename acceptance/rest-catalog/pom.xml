<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rest-catalog-server</artifactId>
  <description>The class path and main class of an Iceberg REST catalog.</description>
</project>
