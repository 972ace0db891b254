package io.lakehop.model.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lake} section. At least one of {@code iceberg} and {@code hive} is set.
 *
 * @param s3 the S3 settings, under Iceberg's property names
 * @param jars the absolute paths of users' jars, which hop 2 needs on its class path
 */
public record LakeConfig(
    Duration commitInterval,
    @Nullable IcebergConfig iceberg,
    @Nullable HiveConfig hive,
    UpkeepOptions upkeep,
    @Nullable TagSchedule tags,
    @Nullable Settings s3,
    HadoopConfig hadoop,
    List<String> jars)
    implements Serializable {
  public IcebergConfig requireIceberg() {
    return requireNonNull(iceberg, "there is no lake.iceberg");
  }

  public HiveConfig requireHive() {
    return requireNonNull(hive, "there is no lake.hive");
  }

  public List<Store> stores() {
    return Stream.of(Store.values())
        .filter(store -> (store == Store.HIVE ? hive : iceberg) != null)
        .toList();
  }

  /** The shorter of the two commit intervals. */
  public Duration pace() {
    return hive == null || commitInterval.compareTo(hive.commitInterval()) < 0
        ? commitInterval
        : hive.commitInterval();
  }

  static LakeConfig read(Section lake) {
    lake.required("lake: {iceberg: {" + IcebergConfig.EXAMPLE_CATALOG + "}}")
        .allowing(
            "commit-interval",
            "iceberg",
            "hive",
            "upkeep",
            "tags",
            "s3",
            "hadoop-conf-dir",
            "hadoop",
            "jars");
    Section iceberg = lake.get("iceberg");
    Section hive = lake.get("hive");
    if (!iceberg.isPresent() && !hive.isPresent()) {
      throw lake.error(
          "name a target: `iceberg: {"
              + IcebergConfig.EXAMPLE_CATALOG
              + "}`, `hive: {metastore: thrift://127.0.0.1:9083}`, or both.");
    }
    LakeConfig config =
        new LakeConfig(
            lake.get("commit-interval")
                .value(Durations::parseCommitInterval, Duration.ofSeconds(10)),
            iceberg.isPresent() ? IcebergConfig.read(iceberg) : null,
            hive.isPresent() ? HiveConfig.read(hive) : null,
            UpkeepOptions.read(lake.get("upkeep")),
            TagSchedule.read(lake.get("tags")),
            readS3(lake.get("s3")),
            HadoopConfig.read(lake),
            readJars(lake.get("jars")));
    Optional<String> conflict = config.upkeep.conflict(config.commitInterval);
    if (conflict.isPresent()) {
      throw lake.get("upkeep").error(conflict.get());
    }
    Optional<String> noTags =
        config.tags == null ? Optional.empty() : config.obstacleToTags(config.tags.keep());
    if (noTags.isPresent()) {
      throw lake.get("tags").error(noTags.get());
    }
    if (config.targetsShareNames()) {
      throw hive.get("database")
          .error(
              "the Iceberg catalog is this same metastore, where one name can't be two tables. Give a target its own databases, for example `database: \"{db}_hive\"`.");
    }
    return config;
  }

  /** Says why the tables can't have a tag that is kept for so long, if they can't. */
  public Optional<String> obstacleToTags(Duration keep) {
    if (iceberg == null) {
      return Optional.of(
          "only Iceberg tables have tags, and there is no lake.iceberg. Add that target.");
    }
    if (iceberg.type().equals("nessie")) {
      return Optional.of(
          "a table in Nessie keeps no tags of its own. Use another catalog for them.");
    }
    if (upkeep.isOn() && keep.compareTo(upkeep.longestHistory()) > 0) {
      return Optional.of(
          "a tag holds deleted values, so lake.upkeep.erase-deleted-within must be at least twice its `keep`. That allows %s here, and not %s. Lower `keep`, or raise erase-deleted-within."
              .formatted(Durations.format(upkeep.longestHistory()), Durations.format(keep)));
    }
    return Optional.empty();
  }

  private boolean targetsShareNames() {
    return iceberg != null
        && hive != null
        && iceberg.type().equals("hive")
        && Objects.equals(iceberg.catalog().reveal().get("uri"), hive.metastore())
        && iceberg.database().equalsIgnoreCase(hive.database());
  }

  private static @Nullable Settings readS3(Section s3) {
    if (!s3.isPresent()) {
      return null;
    }
    s3.allowing(
        "endpoint",
        "region",
        "access-key-id",
        "secret-access-key",
        "session-token",
        "path-style-access",
        "instance-role",
        "properties");
    Map<String, String> properties = s3.get("properties").properties();
    Optional.ofNullable(s3.get("endpoint").valueOrNull(LakeConfig::endpoint))
        .ifPresent(endpoint -> properties.put("s3.endpoint", endpoint));
    Optional.ofNullable(s3.get("region").valueOrNull(text -> text.toLowerCase(Locale.ROOT)))
        .ifPresent(region -> properties.put("client.region", region));
    for (String key : List.of("access-key-id", "secret-access-key", "session-token")) {
      if (!s3.get(key).rawText().isBlank()) {
        properties.put("s3." + key, s3.get(key).rawText().strip());
      }
    }
    if (properties.containsKey("s3.access-key-id")
        != properties.containsKey("s3.secret-access-key")) {
      throw s3.error("give both access-key-id and secret-access-key, or neither.");
    }
    for (String key : List.of("path-style-access", "instance-role")) {
      if (s3.get(key).isPresent()) {
        properties.put("s3." + key, s3.get(key).value(ValueParsers::flag).toString());
      }
    }
    return new Settings(properties);
  }

  private static String endpoint(String text) {
    if (!ValueParsers.isHttpAddress(text)) {
      throw new IllegalArgumentException(
          "write the server's address as https://host or http://host:port, with no login in it.");
    }
    return text;
  }

  private static List<String> readJars(Section jars) {
    return jars
        .listOrEmpty(text -> jarsAt(jars.resolve(text.replaceFirst("/\\*(\\.jar)?$", ""))))
        .stream()
        .flatMap(List::stream)
        .map(Path::toString)
        .distinct()
        .toList();
  }

  private static List<Path> jarsAt(Path place) {
    try (Stream<Path> files = Files.isDirectory(place) ? Files.list(place) : Stream.of(place)) {
      List<Path> jars =
          files
              .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
              .sorted()
              .toList();
      if (jars.isEmpty()) {
        throw new IOException("no jar");
      }
      for (Path jar : jars) {
        new ZipFile(jar.toFile()).close();
      }
      return jars;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read "
              + place
              + " as a jar, or as a folder of jars. Check the path and the files.",
          e);
    }
  }
}
