package io.lakehop.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a benchmark measures, in the order in which it does. */
public enum Work {
  SNAPSHOT("Snapshot to Kafka"),
  SEQUENTIAL("Kafka to Iceberg, sequential keys"),
  BINLOG("Binlog to Kafka"),
  RANDOM("Kafka to Iceberg, random keys"),
  HIVE("Kafka to Hive, append"),
  CLICKS("Clicks to Iceberg"),
  LAG("MySQL to Iceberg, under load");

  private final String title;

  Work(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  @JsonValue
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Set<Work> parse(List<String> names) {
    Set<Work> works = EnumSet.noneOf(Work.class);
    for (String name : names) {
      works.add(
          Stream.of(values())
              .filter(work -> work.key().equalsIgnoreCase(name.strip()))
              .findFirst()
              .orElseThrow(
                  () ->
                      LakehopException.usage(
                          "--only can't have '%s'. Give some of %s."
                              .formatted(
                                  name,
                                  Stream.of(values()).map(Work::key).collect(joining(", "))))));
    }
    return works;
  }

  /**
   * These, or all if there are none, and those that leave the topics and tables which they need.
   */
  public static Set<Work> withFoundations(Set<Work> works) {
    Set<Work> all = works.isEmpty() ? EnumSet.allOf(Work.class) : EnumSet.copyOf(works);
    works.forEach(work -> all.addAll(work.foundations()));
    return all;
  }

  Set<Work> foundations() {
    return switch (this) {
      case SNAPSHOT, CLICKS -> Set.of();
      case SEQUENTIAL, BINLOG -> Set.of(SNAPSHOT);
      case HIVE -> Set.of(SNAPSHOT, BINLOG);
      case RANDOM, LAG -> Set.of(SNAPSHOT, SEQUENTIAL, BINLOG);
    };
  }

  boolean endsInKafka() {
    return this == SNAPSHOT || this == BINLOG;
  }

  /** The section that it needs and that the config lacks. */
  Optional<String> missingIn(Config config) {
    if (this != CLICKS && config.mysql() == null) {
      return Optional.of("mysql");
    }
    Store store = this == HIVE ? Store.HIVE : Store.ICEBERG;
    return endsInKafka() || (config.lake() != null && config.lake().stores().contains(store))
        ? Optional.empty()
        : Optional.of("lake." + store.key());
  }
}
