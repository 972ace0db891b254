package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lake.hive} section.
 *
 * @param metastore comma-separated Thrift URIs; null to use those in {@code conf-dir}
 * @param warehouse null for each database's own location
 * @param keepReplaced how long replaced files stay for the queries that are reading them
 * @param defaults the options of a table that does not set its own
 */
public record HiveConfig(
    @Nullable String metastore,
    @Nullable String warehouse,
    String database,
    Duration commitInterval,
    Duration keepReplaced,
    long maxUnpartitionedRows,
    HiveOptions defaults)
    implements Serializable {
  private static final Pattern METASTORE =
      Pattern.compile("(?i)(?:thrift://)?([A-Za-z0-9.-]+|\\[[0-9A-F:.]+])(?::(\\d{1,5}))?/?");

  static HiveConfig read(Section hive) {
    hive.allowing(
        "metastore",
        "conf-dir",
        "warehouse",
        "database",
        "commit-interval",
        "zone",
        "target-file-size",
        "partition-commit",
        "keep-replaced-files",
        "max-unpartitioned-rows");
    List<String> uris = hive.get("metastore").listOrEmpty(HiveConfig::metastoreUri);
    if (uris.isEmpty() && !hive.get("conf-dir").isPresent()) {
      throw hive.error(
          "name the metastore, with `metastore: thrift://127.0.0.1:9083`, or with `conf-dir`, the folder of hive-site.xml.");
    }
    return new HiveConfig(
        uris.isEmpty() ? null : String.join(",", uris),
        hive.get("warehouse").valueOrNull(hive::location),
        hive.get("database").value(Function.identity(), "{db}"),
        hive.get("commit-interval").value(Durations::parseCommitInterval, Duration.ofMinutes(5)),
        hive.get("keep-replaced-files").value(Durations::parse, Duration.ofHours(1)),
        hive.get("max-unpartitioned-rows").value(ValueParsers.upToLong(1L << 50), 10_000_000L),
        HiveOptions.read(hive));
  }

  static String metastoreUri(String text) {
    Matcher uri = METASTORE.matcher(text);
    int port =
        !uri.matches() ? 0 : Integer.parseInt(Objects.requireNonNullElse(uri.group(2), "9083"));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "this is not a metastore's address. Write thrift://host:port, with commas between several.");
    }
    return "thrift://" + uri.group(1) + ":" + port;
  }
}
