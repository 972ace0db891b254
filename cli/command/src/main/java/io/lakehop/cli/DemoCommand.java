package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.lake.tag.TagReport;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.Report;
import io.lakehop.load.shop.ShopServer;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.StopSignal;
import io.lakehop.model.text.ShellQuoting;
import io.lakehop.stack.LocalStack;
import io.lakehop.stack.MySqlServer;
import io.lakehop.ui.StatusPage;
import io.lakehop.verify.compare.Verifier;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Starts MySQL and Kafka on this machine, mirrors a sample shop under load, verifies it, and stops.")
final class DemoCommand implements Callable<Integer> {
  private static final int ORDERS = 100_000;
  private static final Limits LOAD = Limits.atRate(2_000).withDuration(Duration.ofSeconds(12));
  private static final Executor OWN_THREAD = work -> new Thread(work, "demo").start();

  private static final String HIVE_TARGET =
      """
        hive:
          metastore: %s
          warehouse: ./hive
          commit-interval: 5s
      """;
  private static final String HIVE_ORDERS =
      """
          hive:
            partition-by: {dt: day(created_at)}
      """;

  @Option(
      names = "--keep",
      description = "Stay up afterwards until Ctrl-C, with the status page, and keep the files.")
  private boolean keep;

  @Option(
      names = "--hive",
      description =
          "Also start a Hive metastore, and write the shop to Hive as well, with the orders in day partitions.")
  private boolean hive;

  @Option(
      names = "--servers-only",
      description =
          "Only start the servers with the shop in them, and write the config, for you to run the rest.")
  private boolean serversOnly;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Where to write the config, with all other files beside it (default: lakehop-demo/lakehop.yaml if it stays up).")
  private @Nullable Path file;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    boolean temporary = file == null && !keep && !serversOnly;
    Path configFile =
        temporary
            ? Files.createTempDirectory("lakehop-demo").resolve("lakehop.yaml")
            : Objects.requireNonNullElse(file, Path.of("lakehop-demo", "lakehop.yaml"));
    Path folder = requireNonNull(configFile.toAbsolutePath().getParent());
    claimFolder(folder);
    int exitCode;

    Consumer<String> progress = System.err::println;
    boolean stopped;
    try (StopSignal stop = new StopSignal();
        LocalStack stack = LocalStack.start(folder, hive, progress)) {
      exitCode = run(stack, configFile, folder, stop);
      stopped = stop.wasGiven();
    }
    if (temporary && (exitCode == 0 || stopped)) {
      PathUtils.deleteDirectory(folder);
    } else {
      System.err.println("The servers are stopped. The files are in " + folder + ".");
    }
    return exitCode;
  }

  /** The demo writes only into a folder that is empty or its own. */
  private static void claimFolder(Path folder) throws IOException {
    Path marker = Files.createDirectories(folder).resolve(".lakehop-demo");
    if (!Files.exists(marker) && !PathUtils.isEmptyDirectory(folder)) {
      throw LakehopException.usage(
          folder
              + " holds other files. Give the demo a folder of its own: -c NEW_FOLDER/lakehop.yaml.");
    }
    Files.writeString(marker, "");
  }

  private int run(LocalStack stack, Path configFile, Path folder, StopSignal stop)
      throws IOException, InterruptedException, SQLException {
    MySqlServer mysql = stack.mysql();
    mysql.createCaptureUser("cdc", folder.resolve("cdc-password"));
    String template = IOUtils.resourceToString("/io/lakehop/cli/demo.yaml", UTF_8);
    String brokers = stack.kafka().bootstrapServers();
    String hiveTarget = stack.metastore().map(each -> HIVE_TARGET.formatted(each.uri())).orElse("");
    Files.writeString(
        configFile, template.formatted(mysql.port(), brokers, hiveTarget, hive ? HIVE_ORDERS : ""));
    Config config = ConfigReader.read(configFile, ConfigPart.values());
    Logs.start(config, "demo");

    System.err.printf("Filling the shop with %,d orders.%n", ORDERS);
    ShopServer root = new ShopServer("127.0.0.1", mysql.port(), "root", mysql.rootPassword());
    ShopWorkload shop = new ShopWorkload(root, "shop", 1, ShopShape.USUAL);
    shop.fill(ORDERS, stop::wasGiven, progress -> {});
    if (stop.wasGiven()) {
      return stoppedEarly();
    }
    if (serversOnly) {
      suggestCommands(configFile, folder, "run");
      stop.given().join();
      return 0;
    }
    DemoGiftCards.create(mysql);
    try (LocalPipeline pipeline = new LocalPipeline(config)) {
      TagReport tag = mirrorUnderLoad(config, pipeline, mysql, shop, stop).orElse(null);
      if (tag == null || !pipeline.catchUp(stop::wasGiven)) {
        return stoppedEarly();
      }
      DemoGiftCards.Join join = DemoGiftCards.join(config, tag);
      VerifyReport verdicts = Verifier.verify(config, all -> all, Duration.ofMinutes(1), 20);
      System.out.print(
          "\nOrders by day, from the derived table shop.daily_revenue:\n"
              + DemoQuery.ordersByDay(config)
              + (hive
                  ? "\nThe same in Hive, from its metastore and its files:\n"
                      + DemoQuery.hivePartitions(config)
                  : "")
              + "\n"
              + join.text()
              + "\n"
              + verdicts.text());
      if (keep) {
        try (StatusPage page = new StatusPage(config, configFile, null)) {
          System.out.printf("%nThe status page is at %s%n", page.address());
          suggestCommands(configFile, folder, "sql 'SELECT * FROM shop.daily_revenue'");
          stayUp(pipeline, stop);
        }
      }
      return verdicts.equal() && join.balances() ? 0 : 1;
    }
  }

  private static int stoppedEarly() {
    System.err.println("Stopped before verifying.");
    return 1;
  }

  /** Gives the tag that it made under the load, or nothing if it was stopped. */
  private static Optional<TagReport> mirrorUnderLoad(
      Config config,
      LocalPipeline pipeline,
      MySqlServer mysql,
      ShopWorkload shop,
      StopSignal stop) {
    System.err.println("Running both hops while the shop keeps changing.");
    CompletableFuture<Report> load =
        CompletableFuture.supplyAsync(
            () -> shop.change(LOAD, Traffic.USUAL, stop::wasGiven, progress -> {}));
    CompletableFuture<Optional<TagReport>> tag =
        CompletableFuture.supplyAsync(() -> DemoGiftCards.tag(config, stop::wasGiven), OWN_THREAD);
    BooleanSupplier isOver = () -> load.isDone() && (tag.isDone() || stop.wasGiven());
    CompletableFuture<?> payments =
        CompletableFuture.runAsync(() -> DemoGiftCards.pay(mysql, isOver), OWN_THREAD);
    pipeline.follow(isOver);
    payments.join();
    Report report = load.join();
    System.err.printf(
        "The load made %,d inserts, %,d updates and %,d deletes.%n",
        report.inserted(), report.updated(), report.deleted());
    return stop.wasGiven() ? Optional.empty() : tag.join();
  }

  /** The servers stay up even if a pipeline that the user starts fences the demo's. */
  private static void stayUp(LocalPipeline pipeline, StopSignal stop) throws InterruptedException {
    try {
      pipeline.follow(stop::wasGiven);
    } catch (LakehopException e) {
      System.err.println(
          e.getMessage() + "\nThe demo's pipeline has stopped. Its servers stay up until Ctrl-C.");
      stop.given().join();
    }
  }

  private static void suggestCommands(Path configFile, Path folder, String command) {
    System.out.printf(
        "%nUp until Ctrl-C. In another terminal, try:%n"
            + "  %1$s %2$s -c %3$s%n"
            + "  MYSQL_PASSWORD=$(cat %4$s) %1$s load -c %3$s --user root --database shop --duration 30s%n"
            + "  %1$s verify -c %3$s%n",
        ShellQuoting.word(System.getProperty("lakehop.command", "lakehop")),
        command,
        ShellQuoting.word(configFile.toString()),
        ShellQuoting.word(folder.resolve("mysql/root-password").toString()));
  }
}
