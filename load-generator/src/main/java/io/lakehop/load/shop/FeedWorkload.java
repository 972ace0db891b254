package io.lakehop.load.shop;

import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.run.ProgressMeter;
import io.lakehop.load.run.WorkerThreads;
import io.lakehop.model.position.Operation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Writes the shop's orders and their changes straight to Kafka. It keeps no list of rows, so an
 * update may bring a deleted order back, and an order may be deleted twice.
 */
public final class FeedWorkload {
  private static final int FILL_BATCH = 1_000;

  private final FeedWriter feeds;
  private final ShopRows rows;
  private final List<ShopTable> tables;
  private final long orders;
  private final ShopRows.References references;
  private final Traffic traffic;
  private final BooleanSupplier stop;
  private final Consumer<Progress> progress;

  public FeedWorkload(
      FeedWriter feeds,
      ShopRows rows,
      long orders,
      Traffic traffic,
      BooleanSupplier stop,
      Consumer<Progress> progress) {
    this.feeds = feeds;
    this.rows = rows;
    this.tables = rows.shape().orderTables();
    this.orders = orders;
    this.references =
        new ShopRows.References(
            rows.shape().rowsOf(ShopTable.CUSTOMERS, orders),
            rows.shape().rowsOf(ShopTable.PRODUCTS, orders));
    this.traffic = traffic;
    this.stop = stop;
    this.progress = progress;
  }

  /** Sends the missing orders in the order of their ids, and returns their number. */
  public long fill() {
    long missing =
        tables.stream()
            .mapToLong(
                table -> Math.max(0, rows.shape().rowsOf(table, orders) - feeds.highestId(table)))
            .sum();
    ProgressMeter meter =
        new ProgressMeter("Filling", OptionalLong.of(missing), Optional.empty(), progress);
    for (ShopTable table : tables) {
      long last = rows.shape().rowsOf(table, orders);
      while (feeds.highestId(table) < last && !stop.getAsBoolean()) {
        long from = feeds.highestId(table) + 1;
        long to = Math.min(last, from + rows.shape().rowsAtOnce(FILL_BATCH) - 1);
        feeds.write(
            sender -> {
              for (long id = from; id <= to; id++) {
                sender.send(table, Operation.READ, id, rows.order(table, id, references));
              }
            });
        feeds.commitIfDue();
        meter.add(to - from + 1);
      }
    }
    feeds.commit();
    meter.finish();
    return meter.done();
  }

  public Report change(Limits limits) {
    ChangeRun run = new ChangeRun();
    List<Writer> writers =
        IntStream.range(0, traffic.threads()).mapToObj(thread -> new Writer(thread, run)).toList();
    return run.run(writers, limits, traffic, stop, progress, feeds::commitIfDue, feeds::commit);
  }

  private final class Writer implements WorkerThreads.Worker {
    private final ChangeRun run;
    private final List<IdRange> ids;
    private final RandomGenerator random;

    Writer(int thread, ChangeRun run) {
      this.run = run;
      this.ids =
          tables.stream()
              .map(table -> new IdRange(thread, traffic.threads(), feeds.highestId(table)))
              .toList();
      this.random = rows.random("changes " + thread, feeds.records());
    }

    @Override
    public boolean canGoOn() {
      return traffic.mix().inserts() > 0 || ids.stream().anyMatch(range -> !range.isEmpty());
    }

    @Override
    public long write(int size, long dueAt) {
      feeds.write(
          sender -> {
            sender.timeNext(() -> run.time(dueAt));
            for (int sent = 0; sent < size; ) {
              Operation operation = traffic.mix().draw(random);
              int table = random.nextInt(tables.size());
              if (operation == Operation.INSERT || !ids.get(table).isEmpty()) {
                send(sender, operation, tables.get(table), ids.get(table));
                run.count(operation, 1);
                sent++;
              }
            }
          });
      return size;
    }

    private void send(
        FeedWriter.Sender sender, Operation operation, ShopTable table, IdRange range) {
      long id = operation == Operation.INSERT ? range.add() : range.draw(traffic.keys(), random);
      Order order = operation == Operation.DELETE ? null : rows.order(table, id, references);
      if (order != null && operation == Operation.UPDATE) {
        order = rows.updated(order, random);
      }
      sender.send(table, operation, id, order);
    }
  }
}
