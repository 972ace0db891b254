package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.error.LakehopException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that the shop takes, whether it goes to MySQL or straight to Kafka. */
final class WorkloadOptions {
  @Option(
      names = "--rows",
      paramLabel = "N",
      defaultValue = "10000",
      description = "First fill the shop up to this many orders. Default: ${DEFAULT-VALUE}.")
  private long rows;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "1000",
      description = "Changed rows per second, or 0 for no limit. Default: ${DEFAULT-VALUE}.")
  private int rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Stop after changing rows for this long, such as 30s or 5m.")
  private @Nullable String duration;

  @Option(
      names = "--changes",
      paramLabel = "N",
      description = "Stop after this many changed rows; 0 only fills.")
  private @Nullable Long changes;

  @Option(
      names = "--mix",
      paramLabel = "I:U:D",
      description = "The shares of inserts, updates and deletes. Default: 30:60:10.")
  private @Nullable String mix;

  @Option(
      names = "--keys",
      paramLabel = "KIND",
      defaultValue = "uniform",
      description = "Which rows change: uniform, recent or zipf. Default: ${DEFAULT-VALUE}.")
  private String keys;

  @Option(
      names = "--threads",
      paramLabel = "N",
      defaultValue = "1",
      description = "Writers that share the rate and the changes. Default: ${DEFAULT-VALUE}.")
  private int threads;

  @Option(
      names = "--transaction-rows",
      paramLabel = "N",
      description = "Changes in each transaction. Default: 20, or fewer at a low rate.")
  private int transactionRows;

  @Option(
      names = "--row-bytes",
      paramLabel = "N",
      description = "About the size of each order, up to 1000000. Default: 150.")
  private int rowBytes;

  @Option(
      names = "--tables",
      paramLabel = "N",
      defaultValue = "1",
      description = "Spread the orders over so many tables. Default: ${DEFAULT-VALUE}.")
  private int tables;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Spread them over the tables orders_1 to orders_N instead, for merge-into.")
  private @Nullable Integer shards;

  @Option(
      names = "--seed",
      paramLabel = "N",
      defaultValue = "1",
      description = "The same seed and options give the same data. Default: ${DEFAULT-VALUE}.")
  private long seed;

  long rows() {
    if (rows < 0) {
      throw LakehopException.usage(
          "The number of orders can't be %d. Give 0 or more.".formatted(rows));
    }
    return rows;
  }

  long seed() {
    return seed;
  }

  ShopShape shape() {
    if (shards != null && tables != 1) {
      throw LakehopException.usage(
          "--shards and --tables both spread the orders. Give one of them.");
    }
    return new ShopShape(requireNonNullElse(shards, tables), rowBytes, shards != null);
  }

  Limits limits() {
    return new Limits(
        rate,
        OptionValues.duration("--duration", duration),
        changes == null ? OptionalLong.empty() : OptionalLong.of(changes));
  }

  Traffic traffic(int statementRows) {
    return new Traffic(
        mix == null ? Mix.DEFAULT : Mix.parse(mix),
        KeyDistribution.parse(keys),
        threads,
        transactionRows,
        statementRows,
        false,
        false);
  }
}
