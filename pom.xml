<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.lakehop</groupId>
  <artifactId>lakehop</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>Lakehop</name>
  <description>Keeps lake tables equal to a MySQL database, through Kafka.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <modules>
    <module>core/model</module>
    <module>core/kafka</module>
    <module>core/flink</module>
    <module>cdc-to-kafka/mysql</module>
    <module>cdc-to-kafka/job</module>
    <module>cdc-to-kafka</module>
    <module>kafka-to-lake/iceberg</module>
    <module>kafka-to-lake/hive</module>
    <module>kafka-to-lake/job</module>
    <module>kafka-to-lake/sql</module>
    <module>kafka-to-lake</module>
    <module>load-generator</module>
    <module>cli/verify</module>
    <module>cli/ui</module>
    <module>cli/sql</module>
    <module>cli/connectors</module>
    <module>cli/command</module>
    <module>cli/tarball</module>
    <module>harness/benchmark</module>
    <module>harness/local-stack/kafka</module>
    <module>harness/local-stack/metastore</module>
    <module>harness/local-stack</module>
    <module>harness/acceptance/hdfs</module>
    <module>harness/acceptance/kerberos</module>
    <module>harness/acceptance/rest-catalog</module>
    <module>harness/acceptance/s3</module>
    <module>harness/acceptance/s3/hadoop-client</module>
    <module>harness/acceptance/metastore-2</module>
    <module>harness/acceptance/metastore-4</module>
    <module>harness/acceptance/metastore-4/spark-client</module>
    <module>harness/acceptance/spark-reader</module>
    <module>harness/acceptance</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <lakehop.skipJobJars>false</lakehop.skipJobJars>
    <lakehop.skipTarball>${lakehop.skipJobJars}</lakehop.skipTarball>
    <lakehop.excludedTests>full</lakehop.excludedTests>
    <!-- Each module lists the modules that it may depend on, and the libraries that it may not. -->
    <lakehop.allowedModules>io.lakehop:none</lakehop.allowedModules>
    <lakehop.bannedLibraries>io.lakehop:none</lakehop.bannedLibraries>

    <flink.version>1.20.4</flink.version>
    <!-- For the modules that can't be had at flink.version. Each depends only on Flink's public API. -->
    <flink-extras.version>1.20.3</flink-extras.version>
    <flink-cdc.version>3.6.0-2.2</flink-cdc.version>
    <flink-hive.version>1.20.1</flink-hive.version>
    <flink-kafka.version>3.4.0-1.20</flink-kafka.version>
    <hadoop.version>3.4.1</hadoop.version>
    <hive.version>3.1.3</hive.version>
    <hive-2.version>2.3.10</hive-2.version>
    <hive-4.version>4.0.1</hive-4.version>
    <iceberg.version>1.11.0</iceberg.version>
    <jackson.version>2.19.2</jackson.version>
    <kafka-broker.version>4.1.1</kafka-broker.version>
    <kafka-clients.version>3.9.1</kafka-clients.version>
    <log4j.version>2.26.1</log4j.version>
    <mysql-driver.version>8.4.0</mysql-driver.version>
    <picocli.version>4.7.7</picocli.version>
    <slf4j.version>1.7.36</slf4j.version>
    <spark.version>3.5.7</spark.version>
  </properties>

  <!-- No dependencyManagement: the broker and Spark must keep their own library versions. -->
  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.13.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <proc>none</proc>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
          <configuration>
            <outputFile>${project.build.directory}/${project.artifactId}.jar</outputFile>
            <createDependencyReducedPom>false</createDependencyReducedPom>
            <filters>
              <filter>
                <artifact>*:*</artifact>
                <excludes>
                  <exclude>**/module-info.class</exclude>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <exclude>META-INF/*.SF</exclude>
                  <exclude>META-INF/*.DSA</exclude>
                  <exclude>META-INF/*.RSA</exclude>
                  <exclude>META-INF/DEPENDENCIES</exclude>
                  <exclude>*log4j*.properties</exclude>
                  <!-- Native code of zstd, Snappy and LZ4, but for Linux and macOS on x86-64 and ARM64. -->
                  <exclude>%regex[(aix|freebsd|win)/.*]</exclude>
                  <exclude>%regex[linux/(arm|i386|loongarch64|mips64|ppc64|ppc64le|riscv64|s390x)/.*]</exclude>
                  <exclude>%regex[org/xerial/snappy/native/(?!(Linux|Mac)/(x86_64|aarch64)/).*]</exclude>
                  <exclude>%regex[net/jpountz/util/(win32|linux/(i386|ppc64le|s390x))/.*]</exclude>
                </excludes>
              </filter>
            </filters>
            <transformers>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                <mainClass>${lakehop.mainClass}</mainClass>
                <manifestEntries>
                  <Multi-Release>true</Multi-Release>
                </manifestEntries>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheLicenseResourceTransformer"/>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>LICENSE</resource>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>NOTICE</resource>
              </transformer>
            </transformers>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-assembly-plugin</artifactId>
          <version>3.8.0</version>
        </plugin>
        <plugin>
          <!-- Lists the libraries of a class path that the tarball ships. -->
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>license-maven-plugin</artifactId>
          <version>2.7.1</version>
          <executions>
            <execution>
              <phase>prepare-package</phase>
              <goals>
                <goal>add-third-party</goal>
              </goals>
              <configuration>
                <skipAddThirdParty>${lakehop.skipTarball}</skipAddThirdParty>
                <force>true</force>
                <acceptPomPackaging>true</acceptPomPackaging>
                <excludedGroups>io\.lakehop</excludedGroups>
                <excludedScopes>test,provided</excludedScopes>
                <outputDirectory>${project.build.directory}/licenses</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <executions>
            <execution>
              <!-- `mvn test` starts no server. -->
              <id>default-test</id>
              <configuration>
                <excludedGroups>servers,${lakehop.excludedTests}</excludedGroups>
              </configuration>
            </execution>
          </executions>
          <configuration>
            <excludedGroups>${lakehop.excludedTests}</excludedGroups>
            <argLine>-Xmx2g --add-opens java.base/java.util=ALL-UNNAMED --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/java.nio=ALL-UNNAMED</argLine>
            <environmentVariables>
              <!-- Every process that a test starts inherits it. -->
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            </environmentVariables>
            <systemPropertyVariables>
              <lakehop.home>${maven.multiModuleProjectDirectory}</lakehop.home>
              <!-- Checking a server's classes is a sixth of its start. -->
              <lakehop.serverJavaOptions>-XX:TieredStopAtLevel=1 -Xverify:none</lakehop.serverJavaOptions>
            </systemPropertyVariables>
            <properties>
              <configurationParameters>
                jqwik.database = target/jqwik-database
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
              <removeUnusedImports/>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>io.lakehop</excludes>
                  <includes>${lakehop.allowedModules}</includes>
                  <message>${project.artifactId} may depend only on ${lakehop.allowedModules}. See docs/development.md.</message>
                </bannedDependencies>
                <bannedDependencies>
                  <excludes>${lakehop.bannedLibraries}</excludes>
                  <message>${project.artifactId} must know nothing of ${lakehop.bannedLibraries}. See docs/development.md.</message>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- `lakehop bench` builds them when it is asked for baselines. -->
      <id>peers</id>
      <modules>
        <module>harness/benchmark/peers</module>
      </modules>
    </profile>
    <profile>
      <!-- Adds the slow tests. -->
      <id>full</id>
      <properties>
        <lakehop.excludedTests>nothing</lakehop.excludedTests>
      </properties>
    </profile>
    <profile>
      <!-- The formatter check and linter on all code, and the type checks on source. -->
      <id>checks</id>
      <build>
        <!-- Classes that a plain build has left would count as checked. -->
        <directory>${project.basedir}/target/checks</directory>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <version>3.6.0</version>
            <dependencies>
              <dependency>
                <groupId>com.puppycrawl.tools</groupId>
                <artifactId>checkstyle</artifactId>
                <version>12.3.1</version>
              </dependency>
            </dependencies>
            <configuration>
              <configLocation>${maven.multiModuleProjectDirectory}/.mvn/checkstyle.xml</configLocation>
              <includeTestSourceDirectory>true</includeTestSourceDirectory>
              <includeResources>false</includeResources>
              <includeTestResources>false</includeTestResources>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <proc combine.self="override"/>
                  <showWarnings>true</showWarnings>
                  <compilerArgs>
                    <arg>-Werror</arg>
                    <arg>-Xlint:all,-processing,-path,-classfile</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne -Xep:ArrayRecordComponent:OFF -Xep:NullAway:ERROR -XepOpt:NullAway:KnownInitializers=org.apache.flink.streaming.api.operators.AbstractStreamOperator.open -XepOpt:NullAway:AnnotatedPackages=io.lakehop -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Option,picocli.CommandLine.Parameters,picocli.CommandLine.Mixin,picocli.CommandLine.Spec</arg>
                  </compilerArgs>
                  <annotationProcessorPaths>
                    <path>
                      <groupId>com.google.errorprone</groupId>
                      <artifactId>error_prone_core</artifactId>
                      <version>2.42.0</version>
                    </path>
                    <path>
                      <groupId>com.uber.nullaway</groupId>
                      <artifactId>nullaway</artifactId>
                      <version>0.12.10</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
