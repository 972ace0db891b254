package io.lakehop.lake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/**
 * Makes an Iceberg table or a ledger ready to take its feed. It touches only one that is ours, is
 * empty or is adopted, and empties only a mirror, whose topic holds all of it.
 */
public final class Provisioner {
  /** Changes whenever files that were made from the table's rows are of no more use. */
  public static final String BUILD = "lakehop.build";

  /** How many rows an append-only table had when it was adopted. They come from no record. */
  public static final String ADOPTED_ROWS = "lakehop.adopted-rows";

  /** Files up to this sequence number may hold the values of a column that was dropped. */
  public static final String DROPPED_SEQUENCE = "lakehop.dropped-sequence-number";

  static final String MODE = "lakehop.mode";
  static final String PARTITION_BY = "lakehop.partition-by";

  private static final int MOST_RETRIES = 5;
  private static final String BEFORE_ADOPT = "before-adopt-";

  private final Lake lake;

  public Provisioner(Lake lake) {
    this.lake = lake;
  }

  /**
   * Finds the table, if Lakehop has written one.
   *
   * @throws TableProblem if we may not write there
   */
  public Optional<Table> findOwn(Destination wanted) {
    return Optional.ofNullable(Survey.of(lake, wanted).own());
  }

  /** Whether the table was written in the mode that is wanted. */
  public static boolean isInModeOf(Destination wanted, Table table) {
    return wanted.mode().key().equals(table.properties().get(MODE));
  }

  /**
   * Whether the feed goes on from the table's rows. If not, the table has to be emptied.
   *
   * @throws TableProblem if it can't be, or if its columns don't fit
   */
  public static boolean continues(Table table, Destination wanted, Feed feed) {
    Map<String, String> properties = table.properties();
    String obstacle = null;
    if (!isInModeOf(wanted, table)) {
      obstacle = "was written as a " + properties.get(MODE);
    } else if (!StoredOffsets.isOfGeneration(table, feed)) {
      obstacle =
          "holds offsets of another topic than %s, or the topic was created again"
              .formatted(feed.topic());
    } else if (StoredOffsets.read(table, feed).isEmpty()) {
      obstacle = "was rolled back past all of Lakehop's commits";
    } else if (HiddenColumns.mayHaveLostValues(table)) {
      obstacle = "was rewritten without its hidden columns";
    } else if (wanted.place().isHive()
        && !wanted.partitioning().equals(properties.get(PARTITION_BY))) {
      obstacle =
          "is partitioned by %s, which Hive can't change".formatted(properties.get(PARTITION_BY));
    }
    Optional<Evolution> evolution = Evolution.of(table, wanted);
    if (obstacle == null && evolution.isPresent()) {
      obstacle = evolution.get().obstacle(table, wanted).orElse(null);
    } else if (obstacle == null) {
      Layout.missingFields(HiddenColumns.written(table), wanted);
    }
    if (obstacle != null) {
      checkMayEmpty(table, wanted, obstacle);
    }
    return obstacle == null;
  }

  /**
   * Throws a {@link TableProblem} if a mirror is to take the place of a changelog that has rows.
   */
  public static void checkMayEmpty(Table table, Destination wanted) {
    checkMayEmpty(table, wanted, "was written as a " + table.properties().get(MODE));
  }

  private static void checkMayEmpty(Table table, Destination wanted, String obstacle) {
    if (Stream.of(Mode.values())
            .filter(Mode::isKeyed)
            .noneMatch(mode -> mode.key().equals(table.properties().get(MODE)))
        && table.currentSnapshot() != null) {
      throw new TableProblem(
          ProblemCode.UNFIT_LAKE_TABLE,
          "Lake table %s %s. Its rows may be the only copy, so Lakehop leaves it. Give the table another `name` in the config, or else %s, and restart: it is then built from what Kafka has."
              .formatted(wanted.place(), obstacle, wanted.place().howToDrop()));
    }
  }

  /**
   * Creates the table, or takes it over, or empties one whose rows are not of this feed, or brings
   * it up to the config.
   */
  public Table prepare(Destination wanted, Feed feed) {
    return prepare(wanted, feed, true);
  }

  /** Has a mirror built again from its topic, though its rows are of this feed. */
  public Table startOver(Destination wanted, Feed feed) {
    return prepare(wanted, feed, false);
  }

  private Table prepare(Destination wanted, Feed feed, boolean mayContinue) {
    for (int attempt = 1; ; attempt++) {
      try {
        return prepareOnce(wanted, feed, mayContinue);
      } catch (AlreadyExistsException | CommitFailedException e) {
        // A job that was cancelled may still be at it when the next begins.
        if (attempt == MOST_RETRIES) {
          throw e;
        }
      }
    }
  }

  /** Gives a task the table that it is to write. */
  public Table open(Destination wanted, Feed feed, boolean commits) {
    Place place = wanted.place();
    return place.isHive() || place.folder() == null || lake.find(place).isPresent()
        ? lake.load(place)
        : conceive(wanted, feed, commits).orElseThrow();
  }

  /**
   * Lets this {@link Lake} write a derived table that the catalog is yet to have. Each task does so
   * for itself.
   *
   * @return the table, with a build if {@code commits}; empty if the catalog can't stage one
   */
  public Optional<Table> conceive(Destination wanted, Feed feed, boolean commits) {
    Place place = wanted.place();
    Layout layout = Layout.of(wanted);
    Map<String, String> properties = properties(wanted, null);
    properties.putAll(StoredOffsets.startOf(feed));
    properties.put(StoredOffsets.SCHEMA_VERSION, Integer.toString(feed.schemaVersion()));
    properties.put(BUILD, feed.generation());
    properties.put(
        OwnFiles.STAMP_ID,
        UUID.nameUUIDFromBytes((wanted.owner() + feed.generation()).getBytes(UTF_8)).toString());
    try {
      lake.conceive(
          place,
          lake.build(place, layout.schema())
              .withLocation(place.folder())
              .withPartitionSpec(layout.spec())
              .withProperties(properties)
              .createTransaction());
    } catch (BadRequestException noStaging) {
      return Optional.empty();
    }
    Table table = lake.load(place);
    if (commits) {
      lake.willWrite(place);
      properties.remove(TableProperties.FORMAT_VERSION);
      NextBuild.begin(table, layout, properties);
    }
    return Optional.of(table);
  }

  /** Gives up a rebuild whose rows will never all come. */
  public void abandonBuild(Destination wanted) {
    lake.findForWriting(wanted.place())
        .filter(
            table -> NextBuild.isUnderWay(table) && Ownership.isOurs(wanted, table.properties()))
        .ifPresent(NextBuild::abandon);
  }

  private Table prepareOnce(Destination wanted, Feed feed, boolean mayContinue) {
    Place place = wanted.place();
    Layout layout = Layout.of(wanted);
    lake.willWrite(place);
    lake.forgetUnborn(place);
    var inMetastore = place.isHive() ? HiveClaim.check(lake, wanted).orElse(null) : null;
    Table table = Survey.findWritable(lake, wanted);
    boolean unclaimed = table != null && Ownership.isUnclaimed(table.properties());
    boolean continues =
        table != null && !unclaimed && continues(table, wanted, feed) && mayContinue;
    if (inMetastore != null) {
      HiveClaim.make(lake, wanted, inMetastore);
    }
    Map<String, String> properties = properties(wanted, table);
    properties.put(StoredOffsets.SCHEMA_VERSION, Integer.toString(feed.schemaVersion()));
    if (table != null && continues) {
      if (StoredOffsets.schemaVersion(table) > feed.schemaVersion()) {
        throw new TableProblem(
            ProblemCode.FOREIGN_TABLE,
            "Lake table %s has later columns than this run knows of. Keep one kafka-to-lake running."
                .formatted(place));
      }
      TableUpdate.goOn(table, wanted, feed, properties);
      TableUpdate.hideIfEmpty(table, wanted, feed);
      return table;
    }
    properties.putAll(StoredOffsets.startOf(feed));
    properties.put(BUILD, UUID.randomUUID().toString());
    if (table != null && HiddenColumns.exist(NextBuild.shown(table))) {
      properties.put(HiddenColumns.FIELDS, "");
    }
    if (table == null) {
      lake.build(place, layout.schema())
          .withPartitionSpec(layout.spec())
          .withProperties(properties)
          .create();
    } else if (place.isHive()) {
      emptyLedger(table, layout, properties);
    } else if (unclaimed && wanted.isAppendOnly() && new GivenTable(table, wanted).hasRows()) {
      appendTo(new GivenTable(table, wanted), feed, properties);
    } else {
      empty(table, wanted, properties);
    }
    Table ready = lake.load(place);
    if (wanted.mode() == Mode.DERIVED && !NextBuild.isUnderWay(ready)) {
      empty(ready, wanted, properties);
    }
    TableUpdate.hideIfEmpty(ready, wanted, feed);
    return ready;
  }

  /** The properties to set. The format is among them only if it is not the table's. */
  private Map<String, String> properties(Destination wanted, @Nullable Table table) {
    Map<String, String> properties =
        new HashMap<>(wanted.place().isHive() ? Map.of() : wanted.options().icebergProperties());
    properties.put(Ownership.OWNER, wanted.owner());
    properties.put(MODE, wanted.mode().key());
    properties.put(PARTITION_BY, wanted.partitioning());
    int format = Survey.format(wanted, table);
    properties.compute(
        TableProperties.FORMAT_VERSION,
        (key, asked) ->
            table != null && TableUtil.formatVersion(table) == format
                ? null
                : Integer.toString(format));
    Map<String, String> given = table == null ? Map.of() : table.properties();
    OldMetadata.properties(wanted, given, lake.isNessie()).forEach(properties::putIfAbsent);
    if (Ownership.isUnclaimed(given)) {
      properties.putIfAbsent(
          TableProperties.MANIFEST_MIN_MERGE_COUNT,
          given.getOrDefault(TableProperties.MANIFEST_MIN_MERGE_COUNT, "10"));
    }
    if (table != null && Ownership.isUnclaimed(table.properties())) {
      properties.put(Ownership.GIVEN, "true");
      if (lake.hasStorageHandler(wanted.place())) {
        // Without it, a commit would take the handler away.
        properties.putIfAbsent(TableProperties.ENGINE_HIVE_ENABLED, "true");
      }
    }
    return properties;
  }

  /** Our offsets begin with a commit of no rows, on top of the users' own. */
  private static void appendTo(GivenTable given, Feed feed, Map<String, String> properties) {
    Table table = given.table();
    String format = properties.remove(TableProperties.FORMAT_VERSION);
    if (format != null) {
      table.updateProperties().set(TableProperties.FORMAT_VERSION, format).commit();
    }
    tagAsFound(table);
    properties.put(ADOPTED_ROWS, Long.toString(given.rows(Long.MAX_VALUE)));
    Transaction transaction = table.newTransaction();
    TableUpdate.fitColumns(transaction, given.wanted(), given.columnsToRelax());
    StoredOffsets.commit(
        transaction,
        transaction.newAppend(),
        feed,
        feed.firstOffsets(),
        feed.firstOffsets(),
        properties);
  }

  /**
   * Readers keep the rows that we wrote until the next build has all of its own. A part of a
   * query's result may be wrong, so even its first is a build.
   */
  private void empty(Table table, Destination wanted, Map<String, String> properties) {
    Map<String, String> before = table.properties();
    boolean unclaimed = Ownership.isUnclaimed(before);
    Layout layout =
        unclaimed || before.containsKey(Ownership.GIVEN)
            ? new GivenTable(table, wanted)
                .layout(!unclaimed && !Evolution.keepsPartitioning(table, wanted))
            : Layout.of(wanted);
    if (before.containsKey(ADOPTED_ROWS)) {
      properties.put(ADOPTED_ROWS, "0");
    }
    Snapshot last = table.currentSnapshot();
    if (NextBuild.isUnderWay(table)
        || ((last != null || wanted.mode() == Mode.DERIVED) && Ownership.isOurs(wanted, before))) {
      NextBuild.begin(table, layout, properties);
      return;
    }
    tagAsFound(table);
    lake.build(wanted.place(), layout.schema())
        .withPartitionSpec(layout.spec())
        .withSortOrder(layout.order())
        .withProperties(properties)
        .replaceTransaction()
        .commitTransaction();
  }

  private static void tagAsFound(Table table) {
    Snapshot last = table.currentSnapshot();
    if (last != null && !table.refs().containsKey(BEFORE_ADOPT + last.sequenceNumber())) {
      table
          .manageSnapshots()
          .createTag(BEFORE_ADOPT + last.sequenceNumber(), last.snapshotId())
          .commit();
    }
  }

  /** A replace transaction would put back the properties that it began with, over a publisher's. */
  private static void emptyLedger(Table ledger, Layout layout, Map<String, String> properties) {
    TableOperations operations = ((HasTableOperations) ledger).operations();
    Tasks.foreach(operations)
        .retry(MOST_RETRIES)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            same -> {
              TableMetadata base = operations.refresh();
              operations.commit(base, Replacement.of(base, layout, properties));
            });
  }
}
