package io.lakehop.model.config;

import io.lakehop.model.schema.Mode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table's settings, under {@code tables} or {@code streams}. */
final class TableSection {
  private static final Pattern CLASS_NAME =
      Pattern.compile("[\\p{L}_$][\\p{L}\\d_$]*+(\\.[\\p{L}_$][\\p{L}\\d_$]*+)*+");

  private static final Pattern FORMAT_VERSION = Pattern.compile("[vV]?[23]");

  private TableSection() {}

  /**
   * An entry for MySQL tables. Its settings for a target that the pipeline lacks have no effect.
   */
  static TableOptions table(Section table, List<Store> stores) {
    table.allowing(
        "mode", "name", "targets", "key", "columns", "adopt", "iceberg", "hive", "upkeep");
    return options(
        table,
        stores,
        table.get("mode").valueOrNull(ValueParsers.oneOf(List.of(Mode.MIRROR, Mode.CHANGELOG))),
        ColumnsSection.read(table.get("columns")));
  }

  static TableOptions options(
      Section table, List<Store> stores, @Nullable Mode mode, ColumnRules columns) {
    Section iceberg = table.get("iceberg").allowing("partition-by", "format-version", "properties");
    return new TableOptions(
        table.get("name").valueOrNull(Function.identity()),
        mode,
        targets(table.get("targets"), stores),
        table.get("key").list(Function.identity()),
        columns,
        table.get("adopt").valueOrNull(ValueParsers::flag),
        iceberg.get("partition-by").list(PartitionField::parse),
        icebergProperties(iceberg),
        hive(
            table
                .get("hive")
                .allowing("partition-by", "zone", "target-file-size", "partition-commit")),
        upkeep(table.get("upkeep")));
  }

  /** A plain true or false stands for {@code enabled}. */
  static UpkeepOptions upkeep(Section upkeep) {
    if (!upkeep.isMapping()) {
      return new UpkeepOptions(upkeep.valueOrNull(ValueParsers::flag), null, null, null);
    }
    upkeep.allowing("enabled", "keep-history", "keep-snapshots", "erase-deleted-within");
    Boolean enabled = upkeep.get("enabled").valueOrNull(ValueParsers::flag);
    if (Boolean.FALSE.equals(enabled) && upkeep.get("erase-deleted-within").isPresent()) {
      throw upkeep
          .get("erase-deleted-within")
          .error("nothing is erased while upkeep is off. Remove this, or `enabled`.");
    }
    return new UpkeepOptions(
        enabled,
        upkeep.get("keep-history").valueOrNull(TableSection::durationOrZero),
        upkeep.get("keep-snapshots").valueOrNull(ValueParsers.upTo(100_000)),
        upkeep.get("erase-deleted-within").valueOrNull(Durations::parse));
  }

  private static Duration durationOrZero(String text) {
    return text.equals("0") ? Duration.ZERO : Durations.parse(text);
  }

  private static Map<String, String> icebergProperties(Section iceberg) {
    Map<String, String> properties = iceberg.get("properties").properties();
    for (Section parent : List.of(iceberg.get("properties"), iceberg)) {
      Optional.ofNullable(parent.get("format-version").valueOrNull(TableSection::formatVersion))
          .ifPresent(version -> properties.put("format-version", version));
    }
    return properties;
  }

  private static String formatVersion(String text) {
    return ValueParsers.matching(
            FORMAT_VERSION,
            text,
            "a format that Lakehop writes. Use 2, with position deletes, or 3, with deletion vectors.")
        .substring(text.length() - 1);
  }

  private static @Nullable List<Store> targets(Section section, List<Store> stores) {
    List<Store> targets = section.list(ValueParsers.oneOf(List.of(Store.values())));
    if (targets != null && (targets.isEmpty() || !stores.containsAll(targets))) {
      throw section.error(
          "name targets that the `lake` section has: "
              + stores.stream().map(Store::key).collect(Collectors.joining(", "))
              + ".");
    }
    return targets;
  }

  static HiveOptions hive(Section hive) {
    Section commit = hive.get("partition-commit").allowing("trigger", "delay", "policies", "show");
    List<String> policies = commit.get("policies").list(TableSection::policy);
    if (policies != null && policies.isEmpty()) {
      throw commit
          .get("policies")
          .error("with no policy, nobody would learn of a partition. Name at least `metastore`.");
    }
    return new HiveOptions(
        levels(hive.get("partition-by")),
        hive.get("zone").valueOrNull(ValueParsers::zone),
        hive.get("target-file-size").valueOrNull(TableSection::fileSize),
        commit
            .get("trigger")
            .valueOrNull(ValueParsers.oneOf(List.of(HiveOptions.Trigger.values()))),
        commit.get("delay").valueOrNull(TableSection::durationOrZero),
        policies == null ? null : policies.stream().distinct().toList(),
        commit.get("show").valueOrNull(ValueParsers.oneOf(List.of(HiveOptions.Show.values()))));
  }

  /** S3 copies no more than 5 GB in one step. */
  private static long fileSize(String text) {
    if (ValueParsers.bytes(text) > 4L << 30) {
      throw new IllegalArgumentException("'" + text + "' is too large. Use 4GB or less.");
    }
    return ValueParsers.bytes(text);
  }

  /** A plain column can be listed without a name of its own. */
  private static @Nullable List<HiveOptions.Level> levels(Section section) {
    if (section.isMapping()) {
      return section.pairs((name, text) -> new HiveOptions.Level(name, PartitionField.parse(text)));
    }
    return section.list(
        text -> {
          PartitionField field = PartitionField.parse(text);
          if (field.transform() != PartitionField.Transform.IDENTITY) {
            throw new IllegalArgumentException(
                "a Hive partition column needs a name. Write `partition-by: {dt: " + field + "}`.");
          }
          return new HiveOptions.Level(field.column(), field);
        });
  }

  private static String policy(String text) {
    List<String> builtIn = List.of(HiveOptions.METASTORE, HiveOptions.SUCCESS_FILE);
    if (builtIn.contains(Section.normal(text))) {
      return Section.normal(text);
    }
    if (!CLASS_NAME.matcher(text).matches() || text.equals(text.toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a policy. Write metastore, success-file, or the full name of your PartitionCommitPolicy class.");
    }
    return text;
  }
}
