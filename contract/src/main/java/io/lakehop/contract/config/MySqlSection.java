package io.lakehop.contract.config;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads the {@code mysql} section. */
final class MySqlSection {
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*");

  private MySqlSection() {}

  static MySqlConfig read(Section mysql, String pipeline, Substitution substitution) {
    mysql
        .required("mysql: {host: 127.0.0.1, user: cdc, tables: [shop.*]}")
        .allowing("host", "port", "user", "password", "tables", "exclude", "server-id", "snapshot");
    Section snapshot =
        mysql.get("snapshot").allowing("connections", "chunk-rows", "auto-resync-rows");
    List<TableGlob> tables = mysql.get("tables").list(TableGlob::parse);
    if (tables == null || tables.isEmpty()) {
      throw mysql.get("tables").error("name the tables to mirror, for example `tables: [shop.*]`.");
    }
    long ownServerId = 1_000_000_000L + Math.floorMod(pipeline.hashCode(), 1_000_000_000);
    return new MySqlConfig(
        mysql.get("host").required("host: 127.0.0.1").value(MySqlSection::host),
        mysql.get("port").value(Values.upTo(65_535), 3306),
        mysql.get("user").required("user: cdc").rawText(),
        new Secret(mysql.get("password").rawText()),
        tables,
        Objects.requireNonNullElse(mysql.get("exclude").list(TableGlob::parse), List.of()),
        mysql.get("server-id").value(text -> Values.number(text, 0xFFFF_FFFFL), ownServerId),
        snapshot.get("connections").value(Values.upTo(64), 2),
        snapshot.get("chunk-rows").value(Values.upTo(10_000_000), 100_000),
        snapshot.get("auto-resync-rows").value(text -> Values.number(text, 1L << 50), 50_000_000L));
  }

  private static String host(String text) {
    if (!HOST.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "write only the host's name or address here. The port has its own key, `port`.");
    }
    return text;
  }
}
