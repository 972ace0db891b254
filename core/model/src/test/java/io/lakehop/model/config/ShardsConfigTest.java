package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardsConfigTest {
  private static final String CLEAN =
      """
      name: shop
      mysql:
        user: cdc
        tables: ["shop_*.*"]
        snapshot: {connections: 3}
        servers:
          east: {host: db1}
          west: {host: db2, user: other, snapshot: {host: replica2}}
      tables:
        shop_*.orders_*: {merge-into: shop.orders, mode: changelog}
        shop.orders: {name: all_orders}
      """;

  @TempDir Path folder;

  private Config read(String yaml) throws IOException {
    return ConfigReader.read(
        Files.writeString(folder.resolve("lakehop.yaml"), yaml), Map.of(), ConfigPart.MYSQL);
  }

  @Test
  void aServerTakesTheKeysThatItLacksFromTheSection() throws IOException {
    Config config = read(CLEAN);
    assertThat(config.servers())
        .extracting(
            MySqlConfig::name,
            MySqlConfig::user,
            MySqlConfig::snapshotConnections,
            MySqlConfig::replica)
        .containsExactly(
            tuple("east", "cdc", 3, null),
            tuple("west", "other", 3, new MySqlConfig.Replica("replica2", 3306)));
    assertThat(config.perServer())
        .extracting(Config::name)
        .containsExactly("shop.east", "shop.west");
  }

  @Test
  void aMergedTableHasTheOptionsOfItsShardsAndOfItsName() throws IOException {
    Config config = read(CLEAN);
    TableName merged = config.mergeOf(new TableName("shop_1", "orders_7", "east")).orElseThrow();
    assertThat(config.optionsFor(merged))
        .extracting(TableOptions::mode, TableOptions::name)
        .containsExactly(Mode.CHANGELOG, "all_orders");
    assertThat(config.mergeOf(new TableName("shop_1", "items", "east"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      host: db2        | host: DB1         | Give each its own host or port
      east:            | ea.st:            | a server's name
      user: other      | servers: {}       | servers
      shop.orders, m   | shop.orders_*, m  | merge-into
      mode: changelog  | history: true     | the merged table shop.orders
      mode: changelog  | where: ''         | where
      name: all_orders | where: id > 1     | beside its `merge-into`
      name: all_orders | columns: {exclude: a} | beside its `merge-into`
      """)
  void refuses(String from, String to, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(from, to))).hasMessageContaining(message);
  }
}
