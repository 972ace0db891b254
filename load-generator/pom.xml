<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>load-generator</artifactId>
  <description>Seeded workloads for MySQL and Kafka.</description>

  <properties>
    <lakehop.mainClass>io.lakehop.load.LoadCommand</lakehop.mainClass>
    <lakehop.allowedModules>io.lakehop:core-model, io.lakehop:core-kafka, io.lakehop:local-stack</lakehop.allowedModules>
    <lakehop.bannedLibraries>org.apache.flink, org.apache.iceberg</lakehop.bannedLibraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>core-kafka</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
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
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <!-- Silences the runnable jar. Being optional, it does not displace the CLI's logger. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>local-stack</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>with-servers</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>servers</groups>
            </configuration>
          </execution>
        </executions>
        <configuration>
          <!-- No other module is being built by then, so its tests take both cores. -->
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
          </execution>
          <execution>
            <!-- The tarball's copy takes its other libraries from hop 1's jar, which lies beside it. -->
            <id>for-tarball</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <skip>${lakehop.skipTarball}</skip>
              <outputFile>${project.build.directory}/for-tarball/${project.artifactId}.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>org.hdrhistogram:*</include>
                  <include>org.slf4j:*</include>
                </includes>
              </artifactSet>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries combine.children="append">
                    <Class-Path>cdc-to-kafka.jar</Class-Path>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
