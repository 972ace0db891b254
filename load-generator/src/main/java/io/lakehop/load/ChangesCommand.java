package io.lakehop.load;

import io.lakehop.load.run.Limits;
import io.lakehop.load.run.Progress;
import io.lakehop.load.shop.FeedWorkload;
import io.lakehop.load.shop.FeedWriter;
import io.lakehop.load.shop.ShopRows;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code load changes}. */
@Command(
    name = "changes",
    header =
        "Writes the shop's orders straight to a pipeline's topics, to load kafka-to-lake alone.",
    description = {
      "It sends what cdc-to-kafka would, with no MySQL: first the rows, then changes. Without --duration or --changes it runs until Ctrl-C.",
      "",
      "It writes only to a pipeline that has no mysql section and that cdc-to-kafka has never run in, and goes on from what it finds there.",
      ""
    },
    sortOptions = false,
    abbreviateSynopsis = true)
final class ChangesCommand implements Callable<Integer> {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      defaultValue = "lakehop.yaml",
      description =
          "Take the pipeline's name and its kafka section from this file. Default: ${DEFAULT-VALUE}.")
  private Path config;

  @Option(
      names = "--database",
      paramLabel = "NAME",
      defaultValue = "shop",
      description = "The database that the tables seem to come from. Default: ${DEFAULT-VALUE}.")
  private String database;

  @Mixin private WorkloadOptions workload;

  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    return terminal.run(this::run);
  }

  private Result run(BooleanSupplier stop, Consumer<Progress> progress) {
    terminal.refuseParentOptions();
    ShopWorkload.checkName(database);
    if (ConfigReader.hasMySql(config)) {
      throw LakehopException.usage(
          config
              + " has a mysql section, so its topics are those of cdc-to-kafka. Give -c a config without one, and with another name.");
    }
    long orders = workload.rows();
    Limits limits = workload.limits();
    Traffic traffic = workload.traffic(1);
    ShopRows rows = new ShopRows(workload.seed(), workload.shape());
    try (FeedWriter feeds =
        new FeedWriter(ConfigReader.read(config, ConfigPart.KAFKA), database, rows.shape())) {
      FeedWorkload shop = new FeedWorkload(feeds, rows, orders, traffic, stop, progress);
      long filled = shop.fill();
      return Result.ofShop(database, filled, shop.change(limits), "Kafka's answers");
    }
  }
}
