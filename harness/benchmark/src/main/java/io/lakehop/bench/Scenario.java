package io.lakehop.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The scenarios that a benchmark measures, in the order in which they run. */
public enum Scenario {
  SNAPSHOT("Snapshot to Kafka"),
  SEQUENTIAL("Kafka to Iceberg, sequential keys"),
  BINLOG("Binlog to Kafka"),
  RANDOM("Kafka to Iceberg, random keys"),
  HIVE("Kafka to Hive, append"),
  DEBEZIUM("Debezium's JSON to Iceberg"),
  CLICKS("Clicks to Iceberg"),
  LAG("MySQL to Iceberg, under load"),
  CHILD("Snapshot to Kafka, with a row index"),
  CASCADE("MySQL to Iceberg, under cascades"),
  SHARDS("Snapshot of shards to Kafka"),
  MERGE("Shards to one Iceberg table"),
  IDLE("Commands with nothing to do"),
  COMMIT("Commits of one row"),
  TABLES("Many tables"),
  COMMANDS("Commands on one large table"),
  SCALE("One table of any size"),
  SHAPES("Tables of other shapes"),
  SCATTERED("Scattered updates");

  private final String title;

  Scenario(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  @JsonValue
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Set<Scenario> parse(List<String> names) {
    Set<Scenario> scenarios = EnumSet.noneOf(Scenario.class);
    for (String name : names) {
      Optional<Scenario> named =
          Stream.of(values()).filter(each -> each.key().equalsIgnoreCase(name.strip())).findFirst();
      scenarios.add(named.orElseThrow(() -> unknown(name)));
    }
    return scenarios;
  }

  private static LakehopException unknown(String name) {
    String keys = Stream.of(values()).map(Scenario::key).collect(joining(", "));
    return LakehopException.usage("--only can't have '%s'. Give some of %s.".formatted(name, keys));
  }

  /** The given scenarios, or all if none is given, plus those that produce their input. */
  static Set<Scenario> withPrerequisites(Set<Scenario> scenarios) {
    Set<Scenario> all =
        scenarios.isEmpty() ? EnumSet.allOf(Scenario.class) : EnumSet.copyOf(scenarios);
    scenarios.forEach(scenario -> all.addAll(scenario.prerequisites()));
    return all;
  }

  Set<Scenario> prerequisites() {
    return switch (this) {
      case SNAPSHOT, CLICKS, SHARDS, IDLE, COMMIT, TABLES, COMMANDS, SCALE, SHAPES, SCATTERED ->
          Set.of();
      case MERGE -> Set.of(SHARDS);
      case SEQUENTIAL, BINLOG, CHILD -> Set.of(SNAPSHOT);
      case HIVE, DEBEZIUM -> Set.of(SNAPSHOT, BINLOG);
      case RANDOM -> Set.of(SNAPSHOT, SEQUENTIAL, BINLOG);
      case LAG -> Set.of(SNAPSHOT, SEQUENTIAL);
      case CASCADE -> Set.of(SNAPSHOT, CHILD);
    };
  }

  boolean endsInKafka() {
    return this == SNAPSHOT || this == BINLOG || this == CHILD || this == SHARDS;
  }

  boolean hasShards() {
    return this == SHARDS || this == MERGE;
  }

  boolean endsInIceberg() {
    return !endsInKafka() && this != HIVE && !timesCommands();
  }

  /** Whether it gives {@link Figure}s, and no rate. That takes local servers. */
  boolean timesCommands() {
    return compareTo(IDLE) >= 0;
  }

  public boolean measuresLag() {
    return this == LAG || this == CASCADE;
  }

  /** The commit interval while the lag is measured: about the shortest that two cores hold. */
  public Duration commitInterval() {
    return Duration.ofMillis(this == CASCADE ? 1000 : 400);
  }

  /**
   * The number in the names of a run's pipeline and table. Those of a child table and of shards are
   * apart from the others. Every lag run resumes a first round's pipeline, since each run leaves
   * MySQL changed.
   */
  int pipeline(int round) {
    return (this == CHILD || this == CASCADE ? 100 : hasShards() ? 200 : 0)
        + (measuresLag() ? 1 : round);
  }

  /** The config section that this scenario needs, if the config lacks it. */
  Optional<String> missingIn(Config config) {
    if (this != CLICKS && !config.readsMySql()) {
      return Optional.of("mysql");
    }
    Store store = this == HIVE ? Store.HIVE : Store.ICEBERG;
    return endsInKafka() || (config.lake() != null && config.lake().stores().contains(store))
        ? Optional.empty()
        : Optional.of("lake." + store.key());
  }
}
