<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>peers</artifactId>
  <packaging>pom</packaging>
  <description>What the benchmark compares Lakehop with, each on a class path of its own.</description>

  <properties>
    <!-- The stock planner loader can only be had at this version. -->
    <flink.version>1.20.3</flink.version>
    <lakehop.allowedModules>io.lakehop:peer-*</lakehop.allowedModules>
  </properties>

  <modules>
    <module>task</module>
    <module>flink-sql</module>
    <module>connect</module>
    <module>debezium</module>
    <module>iceberg-sink</module>
    <module>spark</module>
    <module>loops</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>process-classes</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
