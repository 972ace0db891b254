package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.publish.TableTopic;
import io.lakehop.cdc.publish.Topics;
import io.lakehop.cdc.publish.Transaction;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.MySqlType;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableState.Phase;
import io.lakehop.contract.wire.TopicNames;
import io.lakehop.contract.wire.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a table's definition from the server as it is now, and starts a read from there. This one
 * step serves a new table, DDL, a purged binlog and a resync.
 *
 * <p>The position is sampled before the definition. DDL that the definition misses therefore lies
 * after that position, where the binlog reader will meet it before any row that it affects.
 */
final class Admission {
  private final Config config;
  private final MySqlSession session;
  private final Catalog catalog;
  private final Topics topics;
  private final Transaction transaction;
  private final ControlLog log;

  /** How much may be done without asking. */
  enum Licence {
    /** Read it again, if its columns are the same and it is not too large. */
    REFRESH,
    /** Read it whatever its size, and start a new generation if its columns differ. */
    REDEFINE,
    /** Start a new generation in any case. */
    REBUILD
  }

  Admission(
      Config config,
      MySqlSession session,
      Catalog catalog,
      Topics topics,
      Transaction transaction,
      ControlLog log) {
    this.config = config;
    this.session = session;
    this.catalog = catalog;
    this.topics = topics;
    this.transaction = transaction;
    this.log = log;
  }

  /** Goes on with a table where the last run left it, unless its topic or its config changed. */
  void resume(CapturedTable table, BinlogPosition position) {
    Feed feed = table.feed();
    TableSchema schema = table.schema();
    if (feed == null || schema == null || !fitsConfig(schema)) {
      admit(table, position, Licence.REDEFINE, "its config changed");
    } else if (!table.phase().isFlowing()) {
      admit(table, position, Licence.REFRESH, "it had stopped");
    } else {
      try {
        topics
            .find(feed.topic())
            .filter(found -> found.id().equals(feed.topicId()))
            .ifPresentOrElse(
                found ->
                    table.attach(schema, new TableTopic(transaction, feed, found.maxRowBytes())),
                () -> admit(table, position, Licence.REBUILD, "its topic was deleted"));
      } catch (TableProblem problem) {
        table.block(problem.text());
      }
    }
  }

  private boolean fitsConfig(TableSchema schema) {
    TableOptions options = config.optionsFor(schema.table());
    List<String> key = Objects.requireNonNullElse(options.key(), List.of());
    List<String> asText = Objects.requireNonNullElse(options.zeroDatesAsText(), List.of());
    return (key.isEmpty()
            || key.stream()
                .map(schema::column)
                .toList()
                .equals(schema.key().stream().map(schema::column).toList()))
        && schema.columns().stream()
            .filter(column -> MySqlType.of(column).family().canBeZeroDate())
            .allMatch(
                column ->
                    asText.stream().anyMatch(column.name()::equalsIgnoreCase)
                        == (column.type().kind() == ValueType.Kind.STRING));
  }

  /** Whether the server still describes the table as we know it. */
  boolean isUnchanged(CapturedTable table) {
    try {
      return catalog.describe(table.name()).filter(now -> isSame(table.schema(), now)).isPresent();
    } catch (TableProblem problem) {
      return false;
    }
  }

  void admit(CapturedTable table, BinlogPosition cause, Licence licence, String reason) {
    BinlogPosition definedAt = session.position();
    try {
      Optional<TableSchema> described = catalog.describe(table.name());
      if (described.isEmpty()) {
        table.retire("It was dropped or renamed in MySQL.");
        return;
      }
      boolean returning = table.feed() == null || table.phase() == Phase.RETIRED;
      boolean same = isSame(table.schema(), described.get());
      long rows = catalog.size(table.name()).rows();
      if (licence == Licence.REFRESH && !returning) {
        if (!same) {
          throw new TableProblem(
              "Its columns or its key changed in MySQL. To rebuild it with the new ones, run %s."
                  .formatted(table.name().resyncCommand()));
        }
        checkSize(table, rows, reason);
      }
      TableSchema schema =
          same ? requireNonNull(table.schema()) : nextVersion(table, described.get());
      boolean continues = connect(table, schema, same && licence != Licence.REBUILD);
      if (!same) {
        transaction.send(schema);
      }
      boolean loading = !continues || table.phase() == Phase.LOADING;
      table.restart(
          definedAt,
          TableRead.due(cause, rows),
          loading ? Phase.LOADING : Phase.STALE,
          loading ? null : reason);
    } catch (TableProblem problem) {
      table.block(problem.text());
    }
  }

  /** Has a flowing table read again, with no break in its changes. */
  void readAgain(CapturedTable table, BinlogPosition cause, String reason) {
    try {
      table.readAgain(
          cause,
          reason,
          () -> {
            long rows = catalog.size(table.name()).rows();
            checkSize(table, rows, reason);
            return rows;
          });
    } catch (TableProblem problem) {
      table.block(problem.text());
    }
  }

  private void checkSize(CapturedTable table, long rows, String reason) {
    if (rows > config.requireMysql().autoResyncRows()) {
      throw new TableProblem(
          "It must be read again, because %s, and its %,d rows are more than mysql.snapshot.auto-resync-rows. When it suits MySQL, run %s."
              .formatted(reason, rows, table.name().resyncCommand()));
    }
  }

  /** Gives the table its topic, and says whether its generation goes on. */
  private boolean connect(CapturedTable table, TableSchema schema, boolean mayContinue) {
    transaction.flush();
    String name = TopicNames.of(config.name(), table.name());
    Optional<Topics.Found> existing = topics.find(name);
    Topics.Found topic = existing.orElseGet(() -> topics.create(name));
    Feed old = table.feed();
    Feed known = old != null && old.topicId().equals(topic.id()) ? old : null;
    if (known != null && mayContinue) {
      table.attach(schema, new TableTopic(transaction, known, topic.maxRowBytes()));
      return true;
    }
    int partitions = known == null ? topic.partitions() : known.endOffsets().size();
    List<Long> ends =
        existing.isEmpty()
            ? Collections.nCopies(partitions, 0L)
            : topics.endOffsets(name, partitions);
    if (known == null && ends.stream().anyMatch(end -> end > 0)) {
      topics.checkOurs(topic);
    }
    Feed feed =
        new Feed(name, topic.id(), UUID.randomUUID().toString(), schema.version(), ends, ends);
    table.attach(schema, new TableTopic(transaction, feed, topic.maxRowBytes()));
    return false;
  }

  private static boolean isSame(@Nullable TableSchema known, TableSchema now) {
    return known != null
        && known.key().equals(now.key())
        && known.hiddenColumns() == now.hiddenColumns()
        && numbered(known.columns(), column -> 0).equals(numbered(now.columns(), column -> 0));
  }

  /** A column keeps its id by name. A new one gets an id that no version has used. */
  private TableSchema nextVersion(CapturedTable table, TableSchema described) {
    TableSchema previous = table.schema();
    if (previous == null) {
      return described;
    }
    AtomicInteger highest =
        new AtomicInteger(
            Stream.concat(log.schemas(table.name()).stream(), Stream.of(previous))
                .flatMap(version -> version.columns().stream())
                .mapToInt(Column::id)
                .max()
                .orElseThrow());
    List<Column> columns =
        numbered(
            described.columns(),
            column ->
                previous.column(column.name()).map(Column::id).orElseGet(highest::incrementAndGet));
    return new TableSchema(
        table.name(), previous.version() + 1, columns, described.key(), described.hiddenColumns());
  }

  private static List<Column> numbered(List<Column> columns, Function<Column, Integer> id) {
    return columns.stream()
        .map(
            each ->
                new Column(
                    id.apply(each),
                    each.name(),
                    each.type(),
                    each.mysqlType(),
                    each.charset(),
                    each.labels()))
        .toList();
  }
}
