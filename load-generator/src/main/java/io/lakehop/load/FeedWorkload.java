package io.lakehop.load;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The shop's orders and their changes, as records. It keeps no list of rows, so an update may bring
 * a deleted order back, and a delete may come twice.
 */
final class FeedWorkload {
  private static final int FILL_BATCH = 1_000;

  private final FeedWriter feeds;
  private final ShopRows rows;
  private final List<ShopTable> tables;
  private final long orders;
  private final ShopRows.References references;
  private final Traffic traffic;
  private final BooleanSupplier stop;
  private final Consumer<Progress> progress;

  FeedWorkload(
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

  /** Sends the orders that are missing, in the order of their ids, and says how many. */
  long fill() {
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
            sender ->
                LongStream.rangeClosed(from, to)
                    .forEach(
                        id ->
                            sender.send(
                                table,
                                io.lakehop.model.position.Operation.READ,
                                id,
                                rows.order(table, id, references).json(id))));
        feeds.commitIfDue();
        meter.add(to - from + 1);
      }
    }
    feeds.commit();
    meter.finish();
    return meter.done();
  }

  Report change(Limits limits) {
    WorkerThreads crew = limits.crew();
    Report.Tally tally = new Report.Tally();
    ProgressMeter meter = crew.meter("Changing", progress);
    crew.run(
        IntStream.range(0, traffic.threads())
            .mapToObj(thread -> new Writer(thread, tally))
            .toList(),
        traffic.batch(crew),
        stop,
        () -> {
          feeds.commitIfDue();
          meter.reach(tally.changes());
        });
    feeds.commit();
    meter.reach(tally.changes());
    meter.finish();
    return tally.report(meter.elapsed());
  }

  private final class Writer implements WorkerThreads.Hand {
    private final Report.Tally tally;
    private final List<IdRange> ids;
    private final RandomGenerator random;

    Writer(int thread, Report.Tally tally) {
      this.tally = tally;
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
            sender.timeNext(() -> tally.latency.add(System.nanoTime() - dueAt));
            for (int sent = 0; sent < size; ) {
              Operation operation = traffic.mix().draw(random);
              int table = random.nextInt(tables.size());
              if (operation == Operation.INSERT || !ids.get(table).isEmpty()) {
                send(sender, operation, tables.get(table), ids.get(table));
                tally.add(operation, 1);
                sent++;
              }
            }
          });
      return size;
    }

    private void send(
        FeedWriter.Sender sender, Operation operation, ShopTable table, IdRange range) {
      long id = operation == Operation.INSERT ? range.add() : range.draw(traffic.keys(), random);
      switch (operation) {
        case INSERT ->
            sender.send(
                table,
                io.lakehop.model.position.Operation.INSERT,
                id,
                rows.order(table, id, references).json(id));
        case UPDATE ->
            sender.send(
                table,
                io.lakehop.model.position.Operation.UPDATE,
                id,
                rows.updated(rows.order(table, id, references), random).json(id));
        case DELETE -> sender.send(table, io.lakehop.model.position.Operation.DELETE, id, null);
      }
    }
  }
}
