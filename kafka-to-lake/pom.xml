<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>kafka-to-lake</artifactId>
  <description>Hop 2's main class and its jar.</description>

  <properties>
    <lakehop.mainClass>io.lakehop.lake.KafkaToLakeJob</lakehop.mainClass>
    <lakehop.allowedModules>io.lakehop:core-*, io.lakehop:kafka-to-lake-*</lakehop.allowedModules>
    <lakehop.bannedLibraries>com.mysql</lakehop.bannedLibraries>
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
      <artifactId>kafka-to-lake-sql</artifactId>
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
        <!-- The jar for `flink run`. Hadoop keeps its names, which the cluster's and vendors' jars link to. -->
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
                  <!-- Iceberg's runtime holds a newer one. -->
                  <exclude>com.github.luben:zstd-jni</exclude>
                </excludes>
              </artifactSet>
              <filters combine.children="append">
                <filter>
                  <!-- Services that Iceberg never calls, and native code for rare platforms. -->
                  <artifact>org.apache.iceberg:iceberg-aws-bundle</artifact>
                  <excludes>
                    <exclude>software/amazon/awssdk/services/cloudwatch/**</exclude>
                    <exclude>software/amazon/awssdk/services/iam/**</exclude>
                    <exclude>linux/armv6/**</exclude>
                    <exclude>linux/armv7/**</exclude>
                    <exclude>linux/x86_32/**</exclude>
                    <exclude>linux/*/musl/**</exclude>
                    <exclude>osx/**</exclude>
                    <exclude>windows/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- Only Hadoop's servers call Curator and Nimbus. Hadoop's own Guava is the one in thirdparty. -->
                  <artifact>org.apache.hadoop:hadoop-client-runtime</artifact>
                  <excludes>
                    <exclude>org/apache/hadoop/shaded/org/apache/curator/**</exclude>
                    <exclude>org/apache/hadoop/shaded/com/nimbusds/**</exclude>
                    <exclude>org/apache/hadoop/shaded/com/google/common/**</exclude>
                    <exclude>org/apache/hadoop/shaded/com/google/thirdparty/**</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
