<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.lakehop</groupId>
    <artifactId>lakehop</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tarball</artifactId>
  <packaging>pom</packaging>
  <description>The tarball.</description>

  <properties>
    <lakehop.allowedModules>io.lakehop:*</lakehop.allowedModules>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>cli-command</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.lakehop</groupId>
      <artifactId>cli-connectors</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <!-- Where the manual says that the tarball is. -->
    <directory>${maven.multiModuleProjectDirectory}/dist/target</directory>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>license-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- Merging libraries into the jobs' jars drops some of their licence files. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <skip>${lakehop.skipTarball}</skip>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>io.lakehop</excludeGroupIds>
              <includes>**/*LICENSE*,**/*NOTICE*,**/license*/**</includes>
              <excludes>**/*.class</excludes>
              <outputDirectory>${project.build.directory}/licenses</outputDirectory>
              <useSubDirectoryPerArtifact>true</useSubDirectoryPerArtifact>
              <stripVersion>true</stripVersion>
              <stripType>true</stripType>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- RocksDB with native code only for Linux and macOS on x86-64 and ARM64, which halves it. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <skip>${lakehop.skipTarball}</skip>
              <outputFile>${project.build.directory}/frocksdbjni.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>com.ververica:frocksdbjni</include>
                </includes>
              </artifactSet>
              <filters combine.self="override">
                <filter>
                  <artifact>com.ververica:frocksdbjni</artifact>
                  <excludes>
                    <exclude>librocksdbjni-linux32*</exclude>
                    <exclude>librocksdbjni-linux-ppc64le*</exclude>
                    <exclude>librocksdbjni-win64*</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers combine.self="override"/>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <skipAssembly>${lakehop.skipTarball}</skipAssembly>
              <descriptors>
                <descriptor>tarball.xml</descriptor>
              </descriptors>
              <finalName>lakehop-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
              <overrideUid>0</overrideUid>
              <overrideGid>0</overrideGid>
              <overrideUserName>root</overrideUserName>
              <overrideGroupName>root</overrideGroupName>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
