package io.lakehop.model.config;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's config. A {@link ConfigPart} that the command did not ask for is null, so a hop
 * never holds, or needs, the other hop's secrets. Each section's record reads its own keys.
 *
 * @param hasMySqlSection whether the file has a {@code mysql} section, even if that was not read
 */
public record Config(
    String name,
    String stateDir,
    boolean hasMySqlSection,
    @Nullable MySqlConfig mysql,
    @Nullable KafkaConfig kafka,
    Settings flink,
    @Nullable LakeConfig lake,
    List<TableRule> tables,
    List<StreamConfig> streams,
    List<DerivedConfig> derived)
    implements Serializable {
  public Config {
    for (StreamConfig stream : streams) {
      if (stream.format().isAvro() && kafka != null && kafka.registry() == null) {
        throw LakehopException.usage(
            "streams: %s is in Avro, whose schemas are in a registry. Add `schema-registry: {url: https://registry:8081}` under kafka."
                .formatted(stream.table()));
      }
    }
    for (TableRule rule : tables) {
      if (mysql != null
          && mysql.hashKey() == null
          && rule.options().columns().mask().stream().anyMatch(each -> each.mask() == Mask.HASH)) {
        throw LakehopException.usage(
            "tables: %s has a `hash` mask, which needs mysql.hash-key. Make a key with `openssl rand -hex 32`, and keep it secret."
                .formatted(rule.glob()));
      }
    }
  }

  public MySqlConfig requireMysql() {
    return requireNonNull(mysql, "mysql was not read");
  }

  public KafkaConfig requireKafka() {
    return requireNonNull(kafka, "kafka was not read");
  }

  /** Null unless Kafka's section was read, and has one. */
  public @Nullable RegistryConfig registry() {
    return kafka == null ? null : kafka.registry();
  }

  public LakeConfig requireLake() {
    return requireNonNull(lake, "lake was not read");
  }

  /** The entry of exactly this name. {@code ControlState} also knows the tables of a glob. */
  public Config withStreams(List<StreamConfig> others) {
    return new Config(
        name, stateDir, hasMySqlSection, mysql, kafka, flink, lake, tables, others, derived);
  }

  public Optional<StreamConfig> stream(TableName table) {
    return streams.stream().filter(stream -> stream.table().equals(table)).findFirst();
  }

  public Config withoutDerived() {
    return new Config(
        name, stateDir, hasMySqlSection, mysql, kafka, flink, lake, tables, streams, List.of());
  }

  /** The config for a second Flink, which must not share the jobs' ports or checkpoints. */
  public Config forQueries() {
    Map<String, String> options = new HashMap<>(flink.reveal());
    options.keySet().removeIf(key -> !key.matches("(table|taskmanager\\.memory|parallelism)\\..*"));
    return new Config(
        name,
        stateDir,
        hasMySqlSection,
        mysql,
        kafka,
        new Settings(options),
        lake,
        tables,
        streams,
        List.of());
  }

  public Optional<DerivedConfig> derived(TableName table) {
    return derived.stream().filter(each -> each.table().equals(table)).findFirst();
  }

  /** The stores that a table with these options goes to. */
  public List<Store> storesFor(TableOptions options) {
    List<Store> targets = options.targets();
    return requireLake().stores().stream()
        .filter(store -> targets == null || targets.contains(store))
        .toList();
  }

  /** The lake tables of a source table. Only a mirror has a history. */
  public List<Target> targetsFor(TableOptions options, Mode mode) {
    boolean hasHistory = mode == Mode.MIRROR && options.tracking().hasHistory();
    return storesFor(options).stream()
        .flatMap(store -> Stream.of(Target.of(store), new Target(store, true)))
        .filter(target -> hasHistory || !target.isHistory())
        .sorted()
        .toList();
  }

  /**
   * A MySQL table's options, merged from the entries that match: a later entry wins, and an exact
   * name wins over any glob. Rules that exclude or mask columns add up instead.
   */
  public TableOptions optionsFor(TableName table) {
    return tables.stream()
        .filter(rule -> rule.glob().matches(table))
        .sorted(Comparator.comparing(rule -> rule.glob().isExact()))
        .map(TableRule::options)
        .reduce(TableOptions.DEFAULTS, TableOptions::overriddenBy);
  }

  /** The mode that hop 1 gives a table. Empty if a file for hop 2 alone does not set it. */
  public Optional<Mode> modeFor(TableName table) {
    TableOptions options = optionsFor(table);
    return Optional.ofNullable(hasMySqlSection ? options.modeOrMirror() : options.mode());
  }

  /** An entry under {@code tables}. */
  public record TableRule(TableGlob glob, TableOptions options) implements Serializable {}
}
