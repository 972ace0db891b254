<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cdc-to-kafka</artifactId>
  <description>Hop 1's main class and its jar.</description>

  <properties>
    <lakehop.mainClass>io.lakehop.cdc.CdcToKafkaJob</lakehop.mainClass>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:cdc-to-kafka-*</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.iceberg</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <!-- Named here, so that its libraries' versions win over Flink's older ones. -->
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>cdc-to-kafka-job</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The jar for `flink run`. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <skip>${lakehop.skipJobJars}</skip>
              <artifactSet>
                <excludes>
                  <exclude>org.slf4j:*</exclude>
                </excludes>
              </artifactSet>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
