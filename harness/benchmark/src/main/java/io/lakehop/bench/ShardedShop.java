package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.Digest;
import io.lakehop.bench.check.RunFailure;
import io.lakehop.bench.check.SourceRows;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.load.run.Progress;
import io.lakehop.load.shop.ShopServer;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.config.Config;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * The orders of {@code shards} and {@code merge}, spread over many tables and up to two servers.
 */
final class ShardedShop {
  private final BenchEnvironment env;
  private Digest rows = Digest.EMPTY;

  ShardedShop(BenchEnvironment env) {
    this.env = env;
  }

  int servers() {
    return Math.min(env.sizes.shards(), env.servers.writers().size());
  }

  /** One server's part of a total. */
  private int shareOf(int total, int server) {
    return (total + server) / servers();
  }

  void fill(Consumer<Progress> progress) {
    String database = env.names.shardDatabase();
    for (int server = 0; server < servers(); server++) {
      ShopServer writer = env.servers.writers().get(server);
      int shards = shareOf(env.sizes.shards(), server);
      int orders = shareOf(env.sizes.rows(), server);
      ShopWorkload shop =
          new ShopWorkload(writer, database, server, new ShopShape(shards, 0, true));
      env.createDatabase(server, database, shop);
      shop.fill(orders, env.stop, progress);
      for (int shard = 1; shard <= shards; shard++) {
        if (env.stop.getAsBoolean()) {
          throw new CancellationException();
        }
        rows =
            rows.plus(
                Digest.of(
                    SourceRows.ofMySql(
                        writer, new TableName(database, "orders_" + shard), orders / shards + 1)));
      }
    }
  }

  /** What all shards hold together. */
  Digest rows() {
    return rows;
  }

  /**
   * Throws unless a pipeline's topics have each row of the shards once, in one partition for each.
   */
  void checkTopics(Config pipeline) {
    List<Feed> feeds;
    try (ControlLog log = ControlLog.read(new KafkaClients(pipeline))) {
      feeds = log.tables().stream().map(state -> requireNonNull(state.feed())).toList();
    }
    if (feeds.stream().mapToInt(feed -> feed.endOffsets().size()).sum() != env.sizes.shards()) {
      throw new RunFailure("its shards don't have one partition each");
    }
    feeds.parallelStream()
        .map(
            feed ->
                new TopicRows(env.kafka, feed.topic(), List.of(), feed.endOffsets())
                    .apply(new long[Math.toIntExact(feed.endOffsets().get(0)) + 1]))
        .reduce(Digest.EMPTY, Digest::plus)
        .mustEqual(rows, "the whole of its topics");
  }
}
