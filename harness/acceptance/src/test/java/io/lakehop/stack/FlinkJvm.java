package io.lakehop.stack;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The Java commands that the scripts of a stock Flink would make, with the memory and the module
 * options of its {@code config.yaml}.
 *
 * @param home the distribution
 * @param hadoop what {@code HADOOP_CLASSPATH} would hold
 * @param options what a user has added to {@code config.yaml}
 */
record FlinkJvm(Path home, List<Path> hadoop, Map<String, String> options) {
  private static final List<String> EXPORTED =
      List.of(
          "java.base/sun.net.util",
          "java.rmi/sun.rmi.registry",
          "java.security.jgss/sun.security.krb5");
  private static final List<String> OPENED =
      List.of(
          "java.io",
          "java.lang",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.text",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "sun.nio.ch");

  /** The memory sizes are what the scripts work out from a process size of 1600m and 1728m. */
  private static final String OPTIONS =
      """
      jobmanager.rpc.address: %1$s
      jobmanager.rpc.port: %2$d
      jobmanager.bind-host: %1$s
      jobmanager.memory.process.size: 1600m
      jobmanager.execution.failover-strategy: region
      rest.address: %1$s
      rest.bind-address: %1$s
      rest.port: %3$d
      sql-gateway.endpoint.rest.bind-address: %1$s
      taskmanager.host: %1$s
      taskmanager.bind-host: %1$s
      taskmanager.numberOfTaskSlots: %4$d
      taskmanager.cpu.cores: %4$d
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.task.heap.size: 384m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.task.off-heap.size: 0m
      taskmanager.memory.network.min: 128m
      taskmanager.memory.network.max: 128m
      taskmanager.memory.managed.size: 512m
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      parallelism.default: 1
      taskmanager.load-balance.mode: SLOTS
      # A process that is gone is noticed in seconds, and one that is only slow is waited for.
      heartbeat.interval: 1 s
      heartbeat.timeout: 3 min
      pekko.ask.timeout: 2 min
      """;

  /** Flink reports readiness only in its log, so an appender creates the ready file. */
  private static final String LOGGING =
      """
      rootLogger.level = INFO
      rootLogger.appenderRef.log.ref = log
      rootLogger.appenderRef.ready.ref = ready
      appender.log.type = File
      appender.log.name = log
      appender.log.fileName = ${sys:log.file}
      appender.log.layout.type = PatternLayout
      appender.log.layout.pattern = %d %-5p %c - %m%n
      appender.ready.type = File
      appender.ready.name = ready
      appender.ready.fileName = ready
      appender.ready.createOnDemand = true
      appender.ready.filter.line.type = RegexFilter
      appender.ready.filter.line.regex = (Starting the slot manager|Successful registration at resource manager).*
      appender.ready.filter.line.onMatch = ACCEPT
      appender.ready.filter.line.onMismatch = DENY
      """;

  /** Writes the folder that every process of a cluster reads its options from. */
  void configure(Path conf, int rpcPort, int restPort, int slots) throws IOException {
    Files.createDirectories(conf);
    StringBuilder yaml =
        new StringBuilder(OPTIONS.formatted(Ports.LOOPBACK, rpcPort, restPort, slots));
    options.forEach((key, value) -> yaml.append(key).append(": ").append(value).append('\n'));
    Files.writeString(conf.resolve("config.yaml"), yaml);
    Files.writeString(conf.resolve("log4j.properties"), LOGGING);
  }

  Command jobManager(Path conf, Path log, String entryPoint) throws IOException {
    return java(conf, log)
        .with(OwnJvm.serverOptions())
        .with("-Xmx1g", "-XX:MaxMetaspaceSize=256m")
        .with(entryPoint, "--configDir", conf.toString());
  }

  Command taskManager(Path conf, Path log) throws IOException {
    return java(conf, log)
        .with(OwnJvm.serverOptions())
        .with("-Xms512m", "-Xmx512m", "-XX:MaxDirectMemorySize=256m", "-XX:MaxMetaspaceSize=256m")
        .with("org.apache.flink.runtime.taskexecutor.TaskManagerRunner")
        .with("--configDir", conf.toString());
  }

  Command client(Path conf, Path log) throws IOException {
    return java(conf, log).with("org.apache.flink.client.cli.CliFrontend");
  }

  Command sqlClient(Path conf, Path log) throws IOException {
    return java(conf, log)
        .withVariable("CLASSPATH", classPath() + File.pathSeparator + home.resolve("opt/*"))
        .with("org.apache.flink.table.client.SqlClient")
        .with("--history", log.resolveSibling("history").toString());
  }

  /** Uses the C locale, which is not UTF-8, as a bare server or container does. */
  private Command java(Path conf, Path log) throws IOException {
    Path temporary = Files.createDirectories(log.resolveSibling("tmp"));
    return OwnJvm.java()
        .with("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1")
        // Soft references would hide for minutes whether an ended job's classes can be unloaded.
        .with("-XX:SoftRefLRUPolicyMSPerMB=0")
        .with(EXPORTED.stream().map("--add-exports=%s=ALL-UNNAMED"::formatted).toList())
        .with(OPENED.stream().map("--add-opens=java.base/%s=ALL-UNNAMED"::formatted).toList())
        .with("-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir=" + temporary)
        .with("-Dlog.file=" + log, "-Dlog4j.configurationFile=" + conf.resolve("log4j.properties"))
        .with(
            Stream.of(options.getOrDefault("env.java.default-opts.all", "").split(" ", -1))
                .filter(option -> !option.isEmpty())
                .toList())
        .withVariable("CLASSPATH", classPath())
        .withVariable("FLINK_CONF_DIR", conf.toString())
        .withVariable("FLINK_LIB_DIR", home.resolve("lib").toString())
        .withVariable("FLINK_PLUGINS_DIR", home.resolve("plugins").toString())
        .withVariable("LC_ALL", "C");
  }

  /** As in the scripts, {@code flink-dist} comes last of {@code lib}, and Hadoop after it. */
  private String classPath() throws IOException {
    try (Stream<Path> lib = Files.list(home.resolve("lib"))) {
      Comparator<Path> distLast =
          Comparator.comparing(jar -> jar.toString().contains(File.separator + "flink-dist-"));
      return Stream.concat(lib.sorted().sorted(distLast), hadoop.stream())
          .map(Path::toString)
          .collect(joining(File.pathSeparator));
    }
  }
}
