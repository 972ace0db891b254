package io.lakehop.model.config;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads the {@code mysql} section. */
final class MySqlSection {
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*");

  private static final int SHORTEST_HASH_KEY = 16;

  private MySqlSection() {}

  static MySqlConfig read(Section mysql, Substitution substitution) {
    mysql
        .required("mysql: {host: 127.0.0.1, user: cdc, tables: [shop.*]}")
        .allowing(
            "host",
            "port",
            "user",
            "password",
            "ssl",
            "hash-key",
            "tables",
            "exclude",
            "written-on-replica",
            "server-id",
            "snapshot");
    Section snapshot =
        mysql
            .get("snapshot")
            .allowing("connections", "chunk-rows", "rows-per-second", "auto-resync-rows");
    List<TableGlob> tables = mysql.get("tables").list(TableGlob::parse);
    if (tables == null || tables.isEmpty()) {
      throw mysql.get("tables").error("name the tables to mirror, for example `tables: [shop.*]`.");
    }

    return new MySqlConfig(
        mysql.get("host").required("host: 127.0.0.1").value(MySqlSection::host),
        mysql.get("port").value(ValueParsers.upTo(65_535), 3306),
        mysql.get("user").required("user: cdc").rawText(),
        new Secret(mysql.get("password").rawText()),
        TlsSection.read(mysql.get("ssl"), substitution),
        mysql.get("hash-key").valueOrNull(MySqlSection::hashKey),
        tables,
        Objects.requireNonNullElse(mysql.get("exclude").list(TableGlob::parse), List.of()),
        Objects.requireNonNullElse(
            mysql.get("written-on-replica").list(TableGlob::parse), List.of()),
        mysql.get("server-id").valueOrNull(text -> ValueParsers.number(text, 0xFFFF_FFFFL)),
        snapshot.get("connections").value(ValueParsers.upTo(64), 2),
        snapshot.get("chunk-rows").value(ValueParsers.upTo(10_000_000), 100_000),
        snapshot.get("rows-per-second").value(text -> ValueParsers.number(text, 1_000_000_000), 0L),
        snapshot
            .get("auto-resync-rows")
            .value(text -> ValueParsers.number(text, 1L << 50), 50_000_000L));
  }

  private static Secret hashKey(String text) {
    if (text.length() < SHORTEST_HASH_KEY) {
      throw new IllegalArgumentException(
          "a key of fewer than %d characters can be guessed. Make one with `openssl rand -hex 32`."
              .formatted(SHORTEST_HASH_KEY));
    }
    return new Secret(text);
  }

  private static String host(String text) {
    if (!HOST.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "write only the host's name or address here. The port has its own key, `port`.");
    }
    return text;
  }
}
