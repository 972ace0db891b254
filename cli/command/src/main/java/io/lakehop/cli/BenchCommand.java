package io.lakehop.cli;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.bench.Bench;
import io.lakehop.bench.BenchServers;
import io.lakehop.bench.BenchSizes;
import io.lakehop.bench.Results;
import io.lakehop.bench.Scenario;
import io.lakehop.bench.report.Reports;
import io.lakehop.model.config.Durations;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description =
        "Measures each hop and the lag from end to end, verifies every run, and writes a report.",
    sortOptions = false)
final class BenchCommand implements Callable<Integer>, Bench.Host {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Use this file's servers, in databases and topics of the benchmark's own. Without it, servers are started on this machine.")
  private @Nullable Path file;

  @Option(
      names = "--user",
      paramLabel = "USER",
      description =
          "With -c, the MySQL user that creates, fills and drops the database (default: the config's).")
  private @Nullable String user;

  @Option(
      names = "--password-env",
      paramLabel = "NAME",
      description =
          "The environment variable that holds that user's password (default: MYSQL_PASSWORD).")
  private @Nullable String passwordVariable;

  @Option(
      names = "--baselines",
      description =
          "Also measure Flink SQL, Debezium, Iceberg's Connect sink, Spark and plain loops. It needs a checkout and Maven.")
  private boolean baselines;

  @Option(
      names = "--only",
      paramLabel = "WORK",
      split = ",",
      description =
          "Some of snapshot, sequential, binlog, random, hive, debezium, clicks, lag, child, cascade, shards, merge, idle, commit, tables, commands, scale, shapes and scattered, with those that they build on (default: all).")
  private List<String> only = List.of();

  @Option(
      names = "--rows",
      paramLabel = "N",
      defaultValue = "2000000",
      description = "Orders to load, and updates to make (default: ${DEFAULT-VALUE}).")
  private int rows;

  @Option(
      names = "--shards",
      paramLabel = "N",
      defaultValue = "1024",
      description =
          "Tables that `shards` and `merge` spread as many orders over (default: ${DEFAULT-VALUE}).")
  private int shards;

  @Option(
      names = "--statement-rows",
      paramLabel = "N",
      description = "Rows in each UPDATE (default: all of its transaction).")
  private @Nullable Integer statementRows;

  @Option(
      names = "--transaction-rows",
      paramLabel = "N",
      defaultValue = "20",
      description = "Updates in each transaction (default: ${DEFAULT-VALUE}).")
  private int transactionRows;

  @Option(
      names = "--tables",
      paramLabel = "N",
      defaultValue = "1000",
      description =
          "Tables in `tables`; `idle` has three tenths as many (default: ${DEFAULT-VALUE}).")
  private int tables;

  @Option(
      names = "--clicks",
      paramLabel = "N",
      defaultValue = "10000000",
      description = "Clicks to land (default: ${DEFAULT-VALUE}).")
  private int clicks;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "20000",
      description = "Updates per second while the lag is measured (default: ${DEFAULT-VALUE}).")
  private int rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "40s",
      description =
          "How long the lag is measured, after half as long to warm up (default: ${DEFAULT-VALUE}).")
  private String duration;

  @Option(
      names = "--runs",
      paramLabel = "N",
      defaultValue = "3",
      description = "Runs of each, whose median counts (default: ${DEFAULT-VALUE}).")
  private int runs;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description =
          "Flink's parallelism and the snapshot's connections, and the same for the peers (default: as `run` has them).")
  private @Nullable Integer parallelism;

  @Option(
      names = "--profile",
      description = "Keep a Java Flight Recorder file of each of Lakehop's runs.")
  private boolean profile;

  @Option(
      names = "--output",
      paramLabel = "FOLDER",
      defaultValue = "lakehop-bench",
      description =
          "Each benchmark gets a new folder in it, for its report and logs (default: ${DEFAULT-VALUE}).")
  private Path output;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    BenchSizes sizes =
        new BenchSizes(
            rows,
            shards,
            tables,
            requireNonNullElse(statementRows, transactionRows),
            transactionRows,
            clicks,
            rate,
            OptionValues.parse("--duration", duration, Durations::parse),
            runs,
            parallelism);
    Set<Scenario> asked = Scenario.parse(only);
    if (file == null && (user != null || passwordVariable != null)) {
      throw LakehopException.usage(
          "--user and --password-env are for your own servers. Add -c FILE.");
    }
    BenchServers own = file == null ? null : BenchServers.of(file, user, passwordVariable);
    Bench.Options options =
        new Bench.Options(asked, sizes, baselines, profile, output, BenchHop.class);
    return Bench.run(options, own, this).verified() ? 0 : 1;
  }

  @Override
  public void startLog(Path log) {
    Logs.start(log);
  }

  @Override
  public void report(Results results, Path folder) throws IOException {
    Path page = Reports.write(results, folder);
    json.print(results, () -> Reports.text(results));
    System.err.println("The report is " + page);
  }
}
