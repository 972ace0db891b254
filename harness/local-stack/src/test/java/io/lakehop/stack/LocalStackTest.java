package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Watches, through /proc, a stack that belongs to another JVM. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Tag("servers")
class LocalStackTest {
  private static final String LOOPBACK_IN_PROC = "0100007F";
  private static final String LISTENING = "0A";

  @TempDir Path dir;
  private Process owner;

  @AfterEach
  void endTheOwner() {
    if (owner != null) {
      Processes.kill(owner);
    }
  }

  @Test
  void listensOnLoopbackOnlyAndDiesWithAKilledOwner() throws Exception {
    List<ProcessHandle> processes = startOwner();
    assertThat(listeningAddresses(processes)).hasSize(3).containsOnly(LOOPBACK_IN_PROC);
    assertThatThrownBy(() -> MySqlServer.start(Flavor.ANY, dir.resolve("mysql"), step -> {}))
        .hasMessageContaining("already running in");

    owner.destroyForcibly();

    awaitGone(processes);
  }

  @Test
  void outlivesCtrlCUntilItsOwnerClosesIt() throws Exception {
    List<ProcessHandle> processes = startOwner();

    new ProcessBuilder("/bin/sh", "-c", "kill -INT -" + owner.pid()).start().waitFor();

    assertThat(owner.inputReader().lines()).containsExactly("MySQL true, Kafka 1", "closed");
    awaitGone(processes);
  }

  @Test
  void stopsKafkaAgainIfMySqlCannotStart() throws Exception {
    Files.createFile(dir.resolve("mysql"));

    assertThatThrownBy(() -> LocalStack.start(dir, false, step -> {}))
        .hasMessageContainingAll("MySQL cannot start in", "Choose a folder that you can write to");
    assertThat(ProcessHandle.current().descendants()).isEmpty();
  }

  /** The owner leads a process group, as in a terminal, and hears SIGINT even if we don't. */
  private List<ProcessHandle> startOwner() throws IOException {
    owner =
        new ProcessBuilder(
                "setsid",
                "env",
                "--default-signal=INT",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dlakehop.home=" + System.getProperty("lakehop.home"),
                "-cp",
                System.getProperty("java.class.path"),
                Owner.class.getName(),
                dir.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    assertThat(owner.inputReader().readLine()).isEqualTo("started");
    return owner.descendants().toList();
  }

  private static void awaitGone(List<ProcessHandle> processes) {
    assertThat(processes).isNotEmpty();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(processes).noneMatch(LocalStackTest::runs));
  }

  /** An orphan that a container's first process has not reaped is alive, but has no program. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  private static List<String> listeningAddresses(List<ProcessHandle> processes) throws IOException {
    Set<String> openFiles = new HashSet<>();
    for (ProcessHandle process : processes) {
      try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
        for (Path descriptor : descriptors.toList()) {
          try {
            openFiles.add(Files.readSymbolicLink(descriptor).toString());
          } catch (NoSuchFileException closedMeanwhile) {
            // Then it was no listener.
          }
        }
      }
    }
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split("\\s+");
        if (fields[3].equals(LISTENING) && openFiles.contains("socket:[" + fields[9] + "]")) {
          addresses.add(fields[1].split(":")[0]);
        }
      }
    }
    return addresses;
  }

  /** Holds a stack as the demo does: its shutdown hook uses both servers, then closes them. */
  static final class Owner {
    public static void main(String[] args) throws IOException {
      LocalStack stack = LocalStack.start(Path.of(args[0]), false, step -> {});
      Runtime.getRuntime().addShutdownHook(new Thread(() -> useAndClose(stack)));
      System.out.println("started");
      System.in.read();
    }

    private static void useAndClose(LocalStack stack) {
      try (stack;
          Connection root = stack.mysql().connect();
          Admin admin =
              Admin.create(Map.of("bootstrap.servers", stack.kafka().bootstrapServers()))) {
        System.out.printf(
            "MySQL %s, Kafka %d%n", root.isValid(0), admin.describeCluster().nodes().get().size());
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
      System.out.println("closed");
    }
  }
}
