package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.conceal.Concealment;
import io.lakehop.cdc.conceal.Exposure;
import io.lakehop.cdc.conceal.Rename;
import io.lakehop.cdc.publish.TableTopic;
import io.lakehop.cdc.publish.Transaction;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.Definitions;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.TableLocked;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.EarlierValues;
import io.lakehop.contract.kafka.Topics;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableState.Phase;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a table's definition from the server as it is now, and starts a read from there. This one
 * step serves a new table, DDL, a purged binlog and a resync.
 *
 * <p>The position is sampled before the definition. DDL that the definition misses therefore lies
 * after that position, where the binlog reader will meet it before any row that it affects.
 */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final String DROPPED = "It was dropped or renamed in MySQL.";

  private final Config config;
  private final MySqlSession session;
  private final Catalog catalog;
  private final Topics topics;
  private final Transaction transaction;
  private final ControlLog log;
  private final Exposure exposure;
  private final Map<String, TableName> topicOwners = new HashMap<>();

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
    this.exposure = new Exposure(config, log, catalog);
  }

  /** Why a table must be admitted again. */
  record Need(Licence licence, String reason) {}

  /** Goes on with a table where the last run left it, or says why that is not enough. */
  Optional<Need> resume(CapturedTable table) {
    Feed feed = table.feed();
    TableSchema schema = table.schema();
    if (schema != null && !new Concealment(config).fits(schema)) {
      return Optional.of(
          new Need(
              Licence.REDEFINE,
              "its column rules or the hash key changed, while its earlier rows stay as they were sent"));
    }
    if (feed == null || schema == null || !Definitions.fitsConfig(schema, config)) {
      return Optional.of(new Need(Licence.REDEFINE, "its config changed"));
    }
    if (feed.mode() != modeOf(table)) {
      return Optional.of(new Need(Licence.REBUILD, "its mode changed"));
    }
    if (!table.phase().isFlowing()) {
      return Optional.of(new Need(Licence.REFRESH, "it had stopped"));
    }
    try {
      Optional<Topics.Found> topic =
          findResumed(feed).filter(found -> found.id().equals(feed.topicId()));
      if (topic.isEmpty()) {
        return Optional.of(new Need(Licence.REBUILD, "its topic was deleted"));
      }
      claim(table, feed.topic());
      checkStillConcealed(schema);
      table.attach(schema, new TableTopic(transaction, feed, topic.get().maxRowBytes()));
    } catch (TableProblem problem) {
      table.block(problem.text());
    }
    return Optional.empty();
  }

  /**
   * Blocking a changelog would cost it the changes until the topic is mended, so the job stops
   * instead.
   */
  private Optional<Topics.Found> findResumed(Feed feed) {
    try {
      return topics.find(feed.topic(), feed.mode());
    } catch (TableProblem unfit) {
      throw feed.mode() == Mode.CHANGELOG ? LakehopException.setup(unfit.text(), unfit) : unfit;
    }
  }

  /**
   * The config may no longer allow what it did. Describing a table judges its generated columns.
   */
  private void checkStillConcealed(TableSchema schema) {
    exposure.checkRenamed(schema);
    try {
      if (!schema.concealed().isEmpty()) {
        catalog.describe(schema.table());
      }
    } catch (TableLocked locked) {
      LOG.debug("{} is judged again after the DDL that locks it", schema.table(), locked);
    }
  }

  private Mode modeOf(CapturedTable table) {
    return config.optionsFor(table.name()).modeOrMirror();
  }

  /** Whether admitting the table again would leave a gap in a changelog that readers have begun. */
  boolean isBegunChangelog(CapturedTable table) {
    Feed feed = table.feed();
    return feed != null
        && feed.mode() == Mode.CHANGELOG
        && !feed.draft()
        && modeOf(table) == Mode.CHANGELOG;
  }

  /** Stops a changelog that can't go on without a gap. Only a resync takes it up again. */
  void interrupt(CapturedTable table, BinlogPosition cause, String reason) {
    table.pauseRead();
    if (!catalog.isListed(table.name())) {
      table.retire(DROPPED);
    } else if (table.phase() != Phase.BLOCKED
        || !table.note().contains(table.name().resyncCommand())) {
      table.block(gap(table, cause, table.phase() == Phase.BLOCKED ? "it was blocked" : reason));
    }
  }

  private static String gap(CapturedTable table, BinlogPosition cause, String reason) {
    return "Its changelog would have a gap at %s, because %s. To go on after the gap, with all its rows read again, run %s."
        .formatted(cause, reason, table.name().resyncCommand());
  }

  private void claim(CapturedTable table, String topic) {
    TableName owner = topicOwners.computeIfAbsent(topic, none -> table.name());
    if (!owner.equals(table.name())) {
      throw new TableProblem(
          "It would share topic %s with %s. Add one of them to mysql.exclude."
              .formatted(topic, owner));
    }
  }

  /** Whether the server still describes the table as we know it. */
  boolean isUnchanged(CapturedTable table) {
    table.pauseRead();
    try {
      return catalog
          .describe(table.name())
          .filter(now -> Definitions.areSame(table.schema(), now))
          .isPresent();
    } catch (TableProblem problem) {
      return false;
    }
  }

  void admit(CapturedTable table, BinlogPosition cause, Licence licence, String reason) {
    // Its own readers may be what a DDL statement is waiting for, and we would queue behind that.
    table.pauseRead();
    try {
      Optional<TableSchema> described = define(table);
      if (described.isEmpty()) {
        table.retire(DROPPED);
        return;
      }

      exposure.check(table.schema(), described.get());
      boolean same = Definitions.areSame(table.schema(), described.get());
      long rows = catalog.size(table.name()).rows();
      if (licence == Licence.REFRESH) {
        if (!same) {
          throw Definitions.changed(table.name());
        }
        checkSize(table, rows, reason);
      }
      TableSchema schema =
          same ? requireNonNull(table.schema()) : nextVersion(table, described.get());
      // A changelog keeps its history, whatever its columns become.
      boolean continues =
          connect(table, schema, isBegunChangelog(table) || (same && licence != Licence.REBUILD));
      if (!same) {
        transaction.send(schema);
        EarlierValues.warning(log, table.topic().feed(), schema)
            .ifPresent(warning -> LOG.warn("{}: {}", table.name(), warning));
      }
      boolean loading = !continues || table.phase() == Phase.LOADING;
      TableRead read = TableRead.due(cause, rows);
      if (!continues) {
        read.startOffsets = table.topic().feed().firstOffsets();
      }
      table.restart(read, loading ? Phase.LOADING : Phase.STALE, loading ? null : reason);
    } catch (TableProblem problem) {
      table.block(problem.text());
    }
  }

  /**
   * A definition that conceals columns is also taken before the position, until both agree. No row
   * from before a DDL statement is then cut by the columns after it, which could show a value.
   */
  private Optional<TableSchema> define(CapturedTable table) {
    Optional<TableSchema> described = Optional.empty();
    Optional<TableSchema> before;
    do {
      before = described;
      table.redefineAt(session.position());
      described = catalog.describe(table.name());
    } while (described.filter(now -> !now.concealed().isEmpty()).isPresent()
        && !described.equals(before));
    return described;
  }

  /**
   * Remembers where a rename takes concealed columns, and blocks the table if it would send one.
   */
  void follow(Rename rename, @Nullable TableSchema source, @Nullable CapturedTable target) {
    exposure.follow(rename, source).ifPresent(transaction::send);
    if (target != null && target.phase().isFlowing()) {
      try {
        exposure.checkRenamed(requireNonNull(target.schema()));
      } catch (TableProblem problem) {
        target.block(problem.text());
      }
    }
  }

  /** Has a flowing table read again, with no break in its changes. */
  void readAgain(CapturedTable table, BinlogPosition cause, String reason) {
    if (isBegunChangelog(table)) {
      table.block(gap(table, cause, reason));
      return;
    }
    if (table.topic().isDraft()) {
      table.pauseRead();
      return;
    }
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

  /** Adds all rows to a changelog once more, if that can be done with no break in its changes. */
  boolean addRowsAgain(CapturedTable table, BinlogPosition cause, String reason) {
    try {
      if (!isBegunChangelog(table) || !table.phase().isFlowing() || !isUnchanged(table)) {
        return false;
      }
    } catch (TableLocked locked) {
      LOG.debug("The read of {} finds out whether it changed", table.name(), locked);
    }
    table.readAgain(cause, reason, () -> catalog.size(table.name()).rows());
    return true;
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
    String wanted = topics.nameFor(table.name());
    claim(table, wanted);
    Mode mode = modeOf(table);
    Optional<Topics.Found> existing = topics.find(wanted, mode);
    Topics.Found topic = existing.orElseGet(() -> topics.create(wanted, mode));
    String name = topic.name();
    Feed old = table.feed();
    Feed known = old != null && old.topicId().equals(topic.id()) ? old : null;
    if (known != null && mayContinue && known.mode() == mode) {
      table.attach(
          schema,
          new TableTopic(
              transaction, known.withSchemaVersion(schema.version()), topic.maxRowBytes()));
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
        new Feed(
            name,
            topic.id(),
            UUID.randomUUID().toString(),
            mode,
            schema.version(),
            ends,
            ends,
            schema.key().isEmpty());
    table.attach(schema, new TableTopic(transaction, feed, topic.maxRowBytes()));
    return false;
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
        described.columns().stream()
            .map(
                column ->
                    column.withId(
                        previous
                            .column(column.name())
                            .map(Column::id)
                            .orElseGet(highest::incrementAndGet)))
            .toList();
    return new TableSchema(
        table.name(),
        previous.version() + 1,
        columns,
        described.key(),
        described.hiddenColumns(),
        described.excluded(),
        described.hashKeyId());
  }
}
