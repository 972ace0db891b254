package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.acceptance.Hops.Fault;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Injects seeded faults into a pipeline that is under load and DDL, each fault at a chosen moment.
 * After each, the pipeline must recover with no help but a new process for a dead one, and the lake
 * must equal MySQL.
 *
 * <p>The kinds of fault take turns and the moments shift against them, so that five rounds pair
 * every kind with every moment. The options are in docs/development.md.
 */
@Order(2) // The second longest.
class FaultTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int FAULTS = Integer.getInteger("faults", Suite.isFull() ? 3 : 2);
  private static final boolean ON_CLUSTER = Boolean.getBoolean("cluster");
  private static final boolean IN_HIVE_CATALOG =
      System.getProperty("catalog", "hadoop").equals("hive");
  private static final Flavor FLAVOR = Flavor.valueOf(System.getProperty("server", "MARIADB"));
  private static final Pattern KINDS = Pattern.compile(System.getProperty("kinds", ""));
  private static final int FAULTS_PER_FULL_COMPARISON = 10;

  private final Random random = new Random(new SplittableRandom(SEED).nextLong());
  private FaultStack stack;
  private FaultLoad load;
  private Hops hops;
  private int partitions = 2;

  private enum Moment {
    FIRST_LOAD,
    STREAMING,
    RE_READ,
    COMPACTION,
    PARTITION_SWITCH
  }

  @Test
  void theLakeIsRightAfterEveryFault() throws Exception {
    try (FaultStack servers = new FaultStack(FLAVOR, IN_HIVE_CATALOG);
        FaultLoad changes = new FaultLoad(servers, random);
        Hops running = ON_CLUSTER ? new ClusterHops(servers) : new LocalHops(servers, random)) {
      stack = servers;
      load = changes;
      hops = running;
      catchUp();
      load.start();
      try (SnapshotWatch snapshots = new SnapshotWatch(stack.mirror.read())) {
        List<Fault> kinds = kinds();
        List<Moment> moments = new ArrayList<>(List.of(Moment.values()));
        Collections.shuffle(moments, random);
        for (int number = 1; number <= FAULTS; number++) {
          int kind = (number - 1) % kinds.size();
          Moment moment = moments.get((kind + (number - 1) / kinds.size()) % moments.size());
          note("fault %d: %s, in %s".formatted(number, kinds.get(kind).name(), moment));
          load.alter();
          await(moment);
          kinds.get(kind).strike().run();
          catchUp();
          load.compare(this::catchUp, number % FAULTS_PER_FULL_COMPARISON == 0 || number == FAULTS);
          note("right, as are all %,d snapshots so far".formatted(snapshots.assertAllWereRight()));
        }
      }
      if (hops instanceof LocalHops local) {
        local.assertALastingOutageEndsIt();
      }
    }
  }

  private void note(String line) throws IOException {
    Files.writeString(
        stack.mirror.folder.resolve("faults.log"),
        "%tT %s%n".formatted(System.currentTimeMillis(), line),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private List<Fault> kinds() {
    List<Fault> kinds = new ArrayList<>(hops.faults());
    if (!ON_CLUSTER) {
      kinds.add(new Fault("kill broker", () -> outage(stack::killKafka, 0, stack::reviveKafka)));
      kinds.add(
          new Fault(
              "broker away past the transaction timeout",
              () ->
                  outage(
                      stack::killKafka,
                      FaultStack.TRANSACTION_TIMEOUT.toSeconds() + 2,
                      stack::reviveKafka)));
      kinds.add(
          new Fault(
              "kill metastore", () -> outage(stack::killMetastore, 0, stack::reviveMetastore)));
      kinds.add(
          new Fault(
              "kill MySQL", () -> outage(stack::killMySql, random.nextInt(3), stack::reviveMySql)));
      kinds.add(new Fault("lost reply", this::loseReply));
      kinds.add(
          new Fault(
              "one table's folder is a file",
              () -> failOneTable(TableFaults::blockFolder, ProblemCode.WRITE_FAILED)));
      kinds.add(
          new Fault(
              "one table's call hangs",
              () -> failOneTable(TableFaults::hang, ProblemCode.CALL_HUNG)));
      kinds.add(new Fault("more partitions", this::addPartitions));
    }
    kinds.removeIf(kind -> !KINDS.matcher(kind.name()).find());
    Collections.shuffle(kinds, random);
    return kinds;
  }

  private static void outage(Runnable kill, long seconds, Runnable revive)
      throws InterruptedException {
    kill.run();
    TimeUnit.SECONDS.sleep(seconds);
    revive.run();
  }

  /**
   * Breaks the ledger of the Hive mirror, which is a folder with either catalog. The same table's
   * Iceberg target must go on.
   */
  private void failOneTable(Function<Path, AutoCloseable> fault, ProblemCode code)
      throws Exception {
    LongSupplier inIceberg =
        () ->
            report(Store.ICEBERG).map(LakeState::offsets).orElse(List.of()).stream()
                .mapToLong(offset -> offset)
                .sum();
    try (AutoCloseable mend =
        fault.apply(stack.mirror.hiveFolder("orders").resolve("_lakehop/ledger"))) {
      hops.until(
          () ->
              report(Store.HIVE)
                  .map(LakeState::problem)
                  .filter(
                      problem ->
                          problem.code() == code || problem.code() == ProblemCode.DAMAGED_MIRROR)
                  .isPresent());
      long before = inIceberg.getAsLong();
      hops.until(() -> inIceberg.getAsLong() > before);
    }
  }

  private Optional<LakeState> report(Store store) {
    return stack.mirror.log().lakeState(new TableName(FaultStack.NAME, "orders"), Target.of(store));
  }

  private void loseReply() {
    CompletableFuture<Void> lost =
        stack.relay.intercept(IN_HIVE_CATALOG ? "alter_table" : "alter_partitions", true);
    hops.until(lost::isDone);
  }

  private void addPartitions() {
    load.addStreamPartition();
    partitions++;
    for (String table : List.of("orders", "products")) {
      try (Topic topic = new Topic(stack.mirror, FaultStack.NAME + ".faults." + table)) {
        topic.growTo(partitions);
      }
    }
  }

  private void catchUp() {
    stack.mirror.awaitCaughtUp(hops::until);
    hops.until(
        () -> stack.mirror.status().tables().stream().allMatch(table -> table.problem() == null));
  }

  private void await(Moment moment) throws Exception {
    switch (moment) {
      case STREAMING -> Thread.sleep(random.nextInt(1_500));
      case FIRST_LOAD -> awaitSharply(() -> catchesRead(load.addTable(), 0, Phase.LOADING));
      case RE_READ ->
          awaitSharply(
              () -> {
                stack.mirror.awaitCaptured(hops::until);
                long before = stack.mirror.state("orders").counts().read();
                stack.mirror.resync("orders");
                return catchesRead("orders", before, Phase.STALE);
              });
      case COMPACTION -> {
        try (InputStream log = Files.newInputStream(hops.log())) {
          log.skipNBytes(log.available());
          awaitSharply(
              () -> new String(log.readAllBytes(), UTF_8).contains("Compacting faults.orders"));
        }
      }
      case PARTITION_SWITCH ->
          stack
              .relay
              .intercept(
                  random.nextBoolean() ? "get_partitions_by_names" : "alter_partitions", false)
              .get(Run.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  /**
   * Waits for a snapshot's first rows. Returns false if the snapshot was over by then, as a short
   * one can be.
   */
  private boolean catchesRead(String table, long readBefore, Phase phase) {
    TableName name = new TableName(FaultStack.NAME, table);
    awaitSharply(
        () ->
            stack
                .mirror
                .log()
                .table(name)
                .filter(state -> state.counts().read() > readBefore)
                .isPresent());
    return stack.mirror.state(table).phase() == phase;
  }

  private static void awaitSharply(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .until(condition);
  }
}
