package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;

/**
 * {@link FaultTest}'s load, and the checks of what the lake must hold of it. The generator's
 * changes, {@link Transfers} and a stream of numbers go on through any outage.
 *
 * <p>Triggers give each write of an order a higher version, and record each change to a product in
 * a table that no pipeline reads. The orders with negative ids fill a Hive partition that never
 * changes, so no later rewrite can hide damage to it.
 */
final class FaultLoad implements AutoCloseable {
  private static final int ORDERS = 2_000;
  private static final String BOOKKEEPING =
      """
      CREATE DATABASE aside; CREATE TABLE aside.changes (op CHAR(1), id BIGINT, version BIGINT);
      USE faults; ALTER TABLE orders ADD version BIGINT NOT NULL DEFAULT 0;
      UPDATE orders SET id = -id WHERE id <= 50;
      ALTER TABLE products ADD version BIGINT NOT NULL DEFAULT 0;
      CREATE TRIGGER a BEFORE INSERT ON orders FOR EACH ROW SET NEW.version = UUID_SHORT();
      CREATE TRIGGER b BEFORE UPDATE ON orders FOR EACH ROW SET NEW.version = UUID_SHORT();
      CREATE TRIGGER c BEFORE INSERT ON products FOR EACH ROW SET NEW.version = UUID_SHORT();
      CREATE TRIGGER d BEFORE UPDATE ON products FOR EACH ROW SET NEW.version = UUID_SHORT();
      CREATE TRIGGER e AFTER INSERT ON products FOR EACH ROW INSERT INTO aside.changes VALUES ('c', NEW.id, NEW.version);
      CREATE TRIGGER f AFTER UPDATE ON products FOR EACH ROW INSERT INTO aside.changes VALUES ('u', NEW.id, NEW.version);
      CREATE TRIGGER g AFTER DELETE ON products FOR EACH ROW INSERT INTO aside.changes VALUES ('d', OLD.id, OLD.version)
      """;

  final MySqlHistory history;
  private final Transfers transfers;
  private final FaultStack stack;
  private final ShopWorkload shop;
  private final Random random;
  private final ReentrantLock changing = new ReentrantLock(true);
  private final ReentrantLock sending = new ReentrantLock(true);
  private final ReentrantLock transferring = new ReentrantLock(true);
  private final List<CompletableFuture<Void>> loops = new ArrayList<>();
  private final Deque<String> extraColumns = new ArrayDeque<>();
  private final long products;
  private volatile int partitions = 1;
  private volatile boolean closed;
  private long sent;
  private int names;
  private String addedTable;

  FaultLoad(FaultStack stack, Random random) {
    this.stack = stack;
    this.random = random;
    this.shop = stack.mysql().shop(FaultStack.NAME);
    shop.fill(ORDERS, progress -> {});
    stack.mysql().run(BOOKKEEPING);
    this.history =
        new MySqlHistory(stack.mysql(), FaultStack.NAME, List.of("checking", "savings"), List.of());
    this.transfers = new Transfers(history, random.nextLong());
    this.products =
        Long.parseLong(stack.mysql().query("SELECT COUNT(*) FROM faults.products").get(0).get(0));
  }

  void start() {
    loop(changing, this::change);
    loop(sending, this::send);
    loop(transferring, transfers::transfer);
  }

  private void loop(ReentrantLock lock, Runnable step) {
    loops.add(
        CompletableFuture.runAsync(
            () -> {
              while (!closed) {
                lock.lock();
                try {
                  step.run();
                } finally {
                  lock.unlock();
                }
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
              }
            },
            work -> new Thread(work, "load").start()));
  }

  private void change() {
    try {
      shop.change(
          Limits.atRate(100),
          Traffic.of(new Mix(15, 70, 15)),
          () -> closed || changing.hasQueuedThreads(),
          progress -> {});
    } catch (LakehopException mysqlIsAway) {
      // The next step connects again.
    }
  }

  private void send() {
    stack.numbers.send(
        (int) (sent / 10 % partitions),
        LongStream.range(sent, sent + 10).mapToObj(Long::toString).toArray(String[]::new));
    sent += 10;
  }

  void addStreamPartition() {
    stack.numbers.growTo(partitions + 1);
    partitions = partitions + 1;
  }

  /**
   * Runs random DDL, which the pipeline follows in place, with a new snapshot, or with a rebuild.
   * The savings must stay live.
   */
  void alter() {
    boolean altersSavings = random.nextInt(3) == 0;
    transfers.alter(altersSavings ? "savings" : "checking", !altersSavings);
    String next = "x" + ++names;
    String last = extraColumns.size() < 2 ? null : extraColumns.removeFirst();
    int choice = random.nextInt(last == null ? 3 : 4);
    String clause;
    if (last == null) {
      clause = "ADD " + next + (choice == 0 ? " INT NOT NULL DEFAULT 7" : " INT FIRST");
      extraColumns.add(next);
    } else if (choice < 2) {
      clause = "DROP " + last;
    } else {
      clause =
          choice == 2
              ? "RENAME COLUMN " + last + " TO " + next
              : "CHANGE " + last + " " + next + " VARCHAR(20)";
      extraColumns.add(next);
    }
    stack.mysql().run("ALTER TABLE faults.orders " + clause);
    if (random.nextInt(8) == 0) {
      stack.mysql().run("ALTER TABLE faults.products ADD " + next + " INT");
    }
  }

  /**
   * Renames a filled table into the mirrored database, which causes a first snapshot, and drops the
   * table that the last call added.
   */
  String addTable() {
    if (addedTable != null) {
      stack.mysql().run("DROP TABLE faults." + addedTable);
    }
    addedTable = "added" + ++names;
    stack
        .mysql()
        .run(
            "CREATE TABLE aside.%1$s (id CHAR(32) PRIMARY KEY, amount DECIMAL(10,2)); INSERT INTO aside.%1$s SELECT MD5(id), amount FROM faults.orders; RENAME TABLE aside.%1$s TO faults.%1$s; DELETE FROM faults.%1$s WHERE id LIKE 'f%%'"
                .formatted(addedTable));
    return addedTable;
  }

  /** Holds the load still, lets the pipeline catch up, and compares all that it has written. */
  void compare(Runnable catchUp, boolean withHistory) {
    changing.lock();
    sending.lock();
    transferring.lock();
    try {
      loops.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
      catchUp.run();
      Mirror mirror = stack.mirror;
      compareInBoth("orders");
      if (addedTable != null) {
        compareInBoth(addedTable);
        assertThat(
                mirror.records(new TableName(FaultStack.NAME, addedTable)).stream()
                    .filter(record -> record.headers().lastHeader("op").value()[0] == 'r')
                    .map(record -> new String(record.key(), UTF_8)))
            .as("the rows of a first load")
            .isNotEmpty()
            .doesNotHaveDuplicates();
        stack.mysql().run("DROP TABLE faults." + addedTable);
        addedTable = null;
      }
      if (withHistory) {
        compareHistory(mirror);
      }
    } finally {
      transferring.unlock();
      sending.unlock();
      changing.unlock();
    }
  }

  /** Each target has a Spark of its own. */
  private void compareInBoth(String table) {
    CompletableFuture<Void> inHive =
        CompletableFuture.runAsync(() -> stack.mirror.assertEqualInHive(table));
    stack.mirror.assertEqual(table);
    inHive.join();
  }

  private void compareHistory(Mirror mirror) {
    assertThat(
            read(
                stack.changelogStore,
                "SELECT _op, id, version FROM @.products WHERE _op != 'r' ORDER BY 1, 2, 3"))
        .as("the changelog")
        .isNotEmpty()
        .isEqualTo(
            stack
                .mysql()
                .query(
                    "SELECT CONCAT_WS('|', op, id, version) FROM aside.changes ORDER BY op, id, version")
                .stream()
                .map(row -> row.get(0))
                .toList());
    assertThat(
            read(
                stack.changelogStore,
                "SELECT COUNT(*), COUNT(DISTINCT id) FROM @.products WHERE _op = 'r'"))
        .containsExactly(products + "|" + products);
    Flink.until(() -> mirror.reports("numbers").stream().anyMatch(report -> report.rows() >= sent));
    assertThat(
            read(
                stack.streamStore, "SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) + 1 FROM @.numbers"))
        .as("the stream")
        .containsExactly(sent + "|" + sent + "|" + sent);
  }

  private List<String> read(Store store, String sql) {
    return (store == Store.HIVE
            ? stack.mirror.hive(sql)
            : stack.mirror.spark(sql.replace("@", FaultStack.NAME)))
        .lines();
  }

  @Override
  public void close() {
    closed = true;
    history.close();
  }
}
