package io.lakehop.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/** Lakehop, and the programs that it is compared with. */
public enum Contender {
  LAKEHOP("Lakehop"),
  FLINK_SQL("Flink SQL"),
  DEBEZIUM("Debezium"),
  ICEBERG_SINK("Connect sink (appends)"),
  SPARK("Spark"),
  LOOPS("Plain loop");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  @JsonValue
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The plain loop is not a peer: it only shows what the machine can do. */
  boolean isPeer() {
    return this != LAKEHOP && this != LOOPS;
  }

  boolean appliesUpdates() {
    return this == LAKEHOP || this == FLINK_SQL;
  }

  static List<Contender> of(Scenario scenario) {
    return switch (scenario) {
      case SNAPSHOT, BINLOG -> List.of(LAKEHOP, FLINK_SQL, DEBEZIUM, LOOPS);
      case SEQUENTIAL, RANDOM -> List.of(LAKEHOP, FLINK_SQL, ICEBERG_SINK, LOOPS);
      case HIVE, DEBEZIUM -> List.of(LAKEHOP, FLINK_SQL);
      case CLICKS -> List.of(LAKEHOP, SPARK, LOOPS);
      case LAG,
          CHILD,
          CASCADE,
          SHARDS,
          MERGE,
          IDLE,
          COMMIT,
          TABLES,
          COMMANDS,
          SCALE,
          SHAPES,
          SCATTERED ->
          List.of(LAKEHOP);
    };
  }
}
