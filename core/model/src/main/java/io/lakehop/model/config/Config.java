package io.lakehop.model.config;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's config. A {@link ConfigPart} that the command did not ask for is null, so a hop
 * never holds, or needs, the other hop's secrets. Each section's record reads its own keys.
 *
 * @param hasMySqlSection whether the file has a {@code mysql} section, even if that was not read
 * @param servers empty unless that section was read
 */
public record Config(
    String name,
    String stateDir,
    boolean hasMySqlSection,
    List<MySqlConfig> servers,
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
      if (servers.stream().anyMatch(server -> server.hashKey() == null)
          && rule.options().columns().mask().stream().anyMatch(each -> each.mask() == Mask.HASH)) {
        throw LakehopException.usage(
            "tables: %s has a `hash` mask, which needs mysql.hash-key. Make a key with `openssl rand -hex 32`, and keep it secret."
                .formatted(rule.glob()));
      }
    }
  }

  /** Whether the {@code mysql} section was read. */
  public boolean readsMySql() {
    return !servers.isEmpty();
  }

  /** The one server of a config that has no others, such as one of {@link #perServer}. */
  public MySqlConfig requireMysql() {
    if (servers.size() != 1) {
      throw new IllegalStateException("The config has " + servers.size() + " servers");
    }
    return servers.get(0);
  }

  /** The keys of {@code mysql.servers}. */
  public List<String> serverNames() {
    return servers.stream().map(MySqlConfig::name).filter(Objects::nonNull).toList();
  }

  /** The config with which hop 1 reads each server, as a pipeline of its own. */
  public List<Config> perServer() {
    return servers.stream()
        .map(
            server ->
                new Config(
                    TopicNames.pipelineOf(name, server.name()),
                    stateDir,
                    hasMySqlSection,
                    List.of(server),
                    kafka,
                    flink,
                    lake,
                    tables,
                    streams,
                    derived))
        .toList();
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
        name, stateDir, hasMySqlSection, servers, kafka, flink, lake, tables, others, derived);
  }

  public Optional<StreamConfig> stream(TableName table) {
    return streams.stream().filter(stream -> stream.table().equals(table)).findFirst();
  }

  public Config withoutDerived() {
    return new Config(
        name, stateDir, hasMySqlSection, servers, kafka, flink, lake, tables, streams, List.of());
  }

  /** The config for a second Flink, which must not share the jobs' ports or checkpoints. */
  public Config forQueries() {
    Map<String, String> options = new HashMap<>(flink.reveal());
    options.keySet().removeIf(key -> !key.matches("(table|taskmanager\\.memory|parallelism)\\..*"));
    return new Config(
        name,
        stateDir,
        hasMySqlSection,
        servers,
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
   * name wins over any glob. Rules that exclude or mask columns add up instead. A merged table also
   * has the options of the entries that make it.
   */
  public TableOptions optionsFor(TableName table) {
    return tables.stream()
        .filter(
            rule ->
                rule.glob().matches(table)
                    || (table.isMerged() && coversShards(rule.glob(), table)))
        .sorted(Comparator.comparing(rule -> rule.glob().isExact()))
        .map(TableRule::options)
        .reduce(TableOptions.DEFAULTS, TableOptions::overriddenBy);
  }

  /** Whether a glob is one that merges into a table, or a wider one. */
  private boolean coversShards(TableGlob glob, TableName merged) {
    return tables.stream()
        .filter(rule -> merged.equals(rule.options().rows().mergeInto()))
        .anyMatch(rule -> glob.matches(new TableName(rule.glob().database(), rule.glob().table())));
  }

  /** The merged table that a MySQL table is a shard of. */
  public Optional<TableName> mergeOf(TableName table) {
    return tables.stream()
        .filter(
            rule ->
                rule.options().rows().mergeInto() != null
                    && !table.isMerged()
                    && rule.glob().matches(table))
        .reduce(
            (earlier, later) ->
                earlier.glob().isExact() && !later.glob().isExact() ? earlier : later)
        .map(rule -> rule.options().rows().mergeInto());
  }

  public List<TableName> mergedTables() {
    return tables.stream()
        .map(rule -> rule.options().rows().mergeInto())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /** Throws for a merged table with options that it can't have. */
  void checkMerges() {
    for (TableRule rule : tables) {
      TableName name = new TableName(rule.glob().database(), rule.glob().table());
      TableOptions own = rule.options();
      if (rule.glob().isExact()
          && mergedTables().contains(name.asMerged())
          && mergeOf(name).isEmpty()
          && (own.rows().where() != null
              || own.mode() != null
              || own.key() != null
              || !own.columns().equals(ColumnRules.NONE))) {
        throw LakehopException.usage(
            "tables: %s is a merged table, and `where`, `mode`, `key` and `columns` work on its shards. Put them beside its `merge-into`."
                .formatted(name));
      }
    }
    for (TableName merged : mergedTables()) {
      ChangeTracking tracking = optionsFor(merged).tracking();
      if (tracking.hasHistory() || tracking.keepsDeleted()) {
        throw LakehopException.usage(
            "tables: the merged table %s can't have `history` or `deletes: keep`. Turn them off for it, or give it `mode: changelog`, which keeps every change."
                .formatted(merged));
      }
    }
  }

  /** The mode that hop 1 gives a table. Empty if a file for hop 2 alone does not set it. */
  public Optional<Mode> modeFor(TableName table) {
    TableOptions options = optionsFor(table);
    return Optional.ofNullable(hasMySqlSection ? options.modeOrMirror() : options.mode());
  }

  /** An entry under {@code tables}. */
  public record TableRule(TableGlob glob, TableOptions options) implements Serializable {}
}
