package io.lakehop.cli;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.tag.TagReport;
import io.lakehop.lake.tag.Tagger;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.TextTable;
import io.lakehop.stack.MySqlServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * The demo's two tables that must agree. Each payment changes a gift card's balance and adds an
 * entry in one transaction, so a join of the two balances only if both stand at one cut.
 */
final class DemoGiftCards {
  private static final String TAG = "demo";
  private static final int CARDS = 50;
  private static final Duration BETWEEN_PAYMENTS = Duration.ofMillis(10);

  private DemoGiftCards() {}

  /** The join at the tag, as text. */
  record Join(boolean balances, String text) {}

  static void create(MySqlServer mysql) throws SQLException {
    try (Connection connection = mysql.connect();
        Statement sql = connection.createStatement()) {
      sql.execute(
          "CREATE TABLE IF NOT EXISTS shop.gift_cards (id INT PRIMARY KEY, balance DECIMAL(12,2) NOT NULL)");
      sql.execute(
          "CREATE TABLE IF NOT EXISTS shop.gift_card_entries (id BIGINT AUTO_INCREMENT PRIMARY KEY, card_id INT NOT NULL, amount DECIMAL(12,2) NOT NULL)");
    }
  }

  static void pay(MySqlServer mysql, BooleanSupplier stop) {
    SplittableRandom random = new SplittableRandom(1);
    try (Connection connection = mysql.connect();
        Statement sql = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!stop.getAsBoolean()) {
        int card = random.nextInt(CARDS);
        BigDecimal amount = BigDecimal.valueOf(random.nextInt(-2_000, 5_000), 2);
        sql.execute(
            "INSERT INTO shop.gift_cards VALUES (%s, %s) ON DUPLICATE KEY UPDATE balance = balance + %2$s"
                .formatted(card, amount));
        sql.execute(
            "INSERT INTO shop.gift_card_entries (card_id, amount) VALUES (%s, %s)"
                .formatted(card, amount));
        connection.commit();
        LockSupport.parkNanos(BETWEEN_PAYMENTS.toNanos());
      }
    } catch (SQLException e) {
      throw LakehopException.setup("The demo's MySQL refused a payment: " + e.getMessage(), e);
    }
  }

  /** Does what {@code lakehop tag} does, once both hops are up and no table is being read. */
  static Optional<TagReport> tag(Config config, BooleanSupplier stop) {
    Instant start = Instant.now();
    try (ControlLog log = new ControlLog(new KafkaClients(config))) {
      while (log.refresh().own().markWrittenAt().filter(start::isBefore).isEmpty()
          || log.heardAt(Heartbeat.Hop.KAFKA_TO_LAKE).filter(start::isBefore).isEmpty()
          || log.tables().stream()
              .map(TableState::phase)
              .anyMatch(phase -> phase.isFlowing() && phase != TableState.Phase.LIVE)) {
        if (stop.getAsBoolean()) {
          return Optional.empty();
        }
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
      return Optional.of(
          Tagger.tag(
              config,
              new Tagger.Request(TAG, TagSchedule.DEFAULT_KEEP, Duration.ofMinutes(2), true)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Join join(Config config, TagReport tag) throws IOException {
    if (!tag.ok()) {
      return new Join(false, tag.text());
    }
    try (Lake lake = Lakes.open(config)) {
      Map<Object, BigDecimal> balances = sums(lake, "gift_cards", "id", "balance");
      Map<Object, BigDecimal> entries = sums(lake, "gift_card_entries", "card_id", "amount");
      boolean agree = balances.equals(entries);
      TextTable table =
          new TextTable("CARDS", "SUM OF BALANCES", "SUM OF ENTRIES", "EACH CARD BALANCES")
              .withNumbersFrom(0);
      table.add(balances.size(), total(balances), total(entries), agree ? "yes" : "NO");
      return new Join(
          agree,
          "Gift cards joined with their entries at the tag `%s`, made while both were changing:\n%s"
              .formatted(TAG, table));
    }
  }

  private static Map<Object, BigDecimal> sums(Lake lake, String name, String card, String amount)
      throws IOException {
    Table table = lake.find(lake.place(Store.ICEBERG, "shop", name)).orElseThrow();
    Map<Object, BigDecimal> sums = new HashMap<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table)
            .useSnapshot(requireNonNull(table.snapshot(TAG)).snapshotId())
            .build()) {
      rows.forEach(
          row ->
              sums.merge(row.getField(card), (BigDecimal) row.getField(amount), BigDecimal::add));
    }
    return sums;
  }

  private static String total(Map<Object, BigDecimal> sums) {
    return String.format(
        Locale.ROOT, "%,.2f", sums.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add));
  }
}
