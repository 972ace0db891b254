<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>peers</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>peer-task</artifactId>
  <description>What the benchmark asks of a peer.</description>
</project>
