package io.lakehop.contract.config;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline. A {@link Part} that the command did not ask for is null, so a hop never holds, or
 * needs, the other hop's secrets.
 */
public record Config(
    String name,
    String stateDir,
    @Nullable MySqlConfig mysql,
    @Nullable KafkaConfig kafka,
    Settings flink,
    @Nullable LakeConfig lake,
    List<TableRule> tables,
    List<StreamConfig> streams)
    implements Serializable {

  public MySqlConfig requireMysql() {
    return requireNonNull(mysql, "mysql was not read");
  }

  public KafkaConfig requireKafka() {
    return requireNonNull(kafka, "kafka was not read");
  }

  public LakeConfig requireLake() {
    return requireNonNull(lake, "lake was not read");
  }

  public Optional<StreamConfig> stream(TableName table) {
    return streams.stream().filter(stream -> stream.table().equals(table)).findFirst();
  }

  /** The stores that a table with these options goes to. */
  public List<Store> storesFor(TableOptions options) {
    List<Store> targets = options.targets();
    return requireLake().stores().stream()
        .filter(store -> targets == null || targets.contains(store))
        .toList();
  }

  /**
   * For a MySQL table. Merges the entries that match: a later one wins, and an exact name wins over
   * any glob.
   */
  public TableOptions optionsFor(TableName table) {
    return tables.stream()
        .filter(rule -> rule.glob().matches(table))
        .sorted(Comparator.comparing(rule -> rule.glob().isExact()))
        .map(TableRule::options)
        .reduce(TableOptions.DEFAULTS, TableOptions::overriddenBy);
  }

  /** An entry under {@code tables}. */
  public record TableRule(TableGlob glob, TableOptions options) implements Serializable {}
}
