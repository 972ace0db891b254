package io.lakehop.iceberg.catalog;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.ExistingTable;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.MetadataRetention;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.ReplacementMetadata;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.SchemaEvolution;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.table.TableUpdate;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.schema.Mode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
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
 * Creates an Iceberg table or a ledger, or makes an existing one ready for its input. It changes
 * only a table that is this pipeline's, is empty or is adopted. It discards rows only from a mirror
 * or a derived table, since those can be built again from their input, and never rows that only the
 * lake has.
 */
public record TableProvisioner(Lake lake) {
  private static final int MOST_RETRIES = 5;
  private static final String BEFORE_ADOPT = "before-adopt-";

  /** Finds the table if Lakehop wrote it. Throws a {@link TableProblem} if it is off limits. */
  public Optional<Table> findOwn(Destination wanted) {
    return Optional.ofNullable(TableInspection.of(lake, wanted).own());
  }

  public static boolean isInModeOf(Destination wanted, Table table) {
    return wanted.mode().key().equals(table.properties().get(LakeProperties.MODE));
  }

  /**
   * Whether the input continues from the table's rows. If not, the table must be rebuilt. Throws a
   * {@link TableProblem} if a rebuild would lose the only copy, or the columns don't fit.
   */
  public static boolean continues(Table table, Destination wanted, Input input) {
    return Continuation.of(table, wanted, input, false) == Continuation.GOES_ON;
  }

  /**
   * Throws a {@link TableProblem} if the config's mode or tracking would discard rows that only the
   * lake has.
   */
  public static void checkMayEmpty(Table table, Destination wanted) {
    String obstacle = Continuation.obstacleInKind(table, wanted);
    if (obstacle != null) {
      Continuation.checkMayEmpty(table, wanted, obstacle);
    }
  }

  /**
   * Returns the table to write, after creating it, taking it over, starting a rebuild if its rows
   * are not from this input, or updating its schema and properties.
   */
  public Table prepare(Destination wanted, Input input) {
    return prepare(wanted, input, true);
  }

  /**
   * Starts a rebuild or a restatement of a mirror from its topic, even though its rows are from
   * this input.
   */
  public Table startOver(Destination wanted, Input input) {
    return prepare(wanted, input, false);
  }

  private Table prepare(Destination wanted, Input input, boolean mayContinue) {
    for (int attempt = 1; ; attempt++) {
      try {
        return prepareOnce(wanted, input, mayContinue);
      } catch (AlreadyExistsException | CommitFailedException e) {
        // A cancelled job may still be committing when the next job starts.
        if (attempt == MOST_RETRIES) {
          throw e;
        }
      }
    }
  }

  /** Loads the table for a task, or stages it if it is a derived table with no result yet. */
  public Table open(Destination wanted, Input input, boolean commits) {
    LakeTableId place = wanted.place();
    return place.isHive() || place.folder() == null || lake.find(place).isPresent()
        ? lake.load(place)
        : stage(wanted, input, commits).orElseThrow();
  }

  /**
   * Stages a derived table that the catalog does not have yet, which each task does for itself. The
   * task that {@code commits} also starts a build. Empty if the catalog can't stage a table.
   */
  public Optional<Table> stage(Destination wanted, Input input, boolean commits) {
    LakeTableId place = wanted.place();
    TableLayout layout = TableLayout.of(wanted);
    Map<String, String> properties = properties(wanted, null);
    properties.putAll(StoredOffsets.startOf(input));
    properties.put(StoredOffsets.SCHEMA_VERSION, Integer.toString(input.schemaVersion()));
    properties.put(LakeProperties.BUILD, input.generation());
    properties.put(
        FileNames.STAMP_ID,
        UUID.nameUUIDFromBytes((wanted.owner() + input.generation()).getBytes(UTF_8)).toString());
    try {
      lake.stage(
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
      lake.warehouse(place.store()).willWrite(place);
      properties.remove(TableProperties.FORMAT_VERSION);
      Rebuild.begin(table, layout, properties);
    }
    return Optional.of(table);
  }

  /** Abandons a rebuild that will never get all its rows. */
  public void abandonBuild(Destination wanted) {
    lake.findForWriting(wanted.place())
        .filter(table -> Rebuild.isUnderWay(table) && Ownership.isOurs(wanted, table.properties()))
        .ifPresent(Rebuild::abandon);
  }

  private Table prepareOnce(Destination wanted, Input input, boolean mayContinue) {
    LakeTableId place = wanted.place();
    TableLayout layout = TableLayout.of(wanted);
    lake.warehouse(place.store()).willWrite(place);
    lake.forgetStaged(place);
    Optional<Runnable> takeover = lake.warehouse(place.store()).takeover(wanted);
    Table table = TableInspection.findWritable(lake, wanted);
    boolean unclaimed = table != null && Ownership.isUnclaimed(table.properties());
    Continuation next =
        table == null || unclaimed
            ? Continuation.EMPTIED
            : Continuation.of(table, wanted, input, !mayContinue);
    takeover.ifPresent(Runnable::run);
    Map<String, String> properties = properties(wanted, table);
    properties.put(StoredOffsets.SCHEMA_VERSION, Integer.toString(input.schemaVersion()));
    if (table != null && next != Continuation.EMPTIED) {
      if (StoredOffsets.schemaVersion(table) > input.schemaVersion()) {
        throw new TableProblem(
            ProblemCode.FOREIGN_TABLE,
            "Lake table %s has later columns than this run knows of. Keep one kafka-to-lake running."
                .formatted(place));
      }
      if (next == Continuation.RESTATED) {
        Restatement.begin(table, input, !mayContinue);
      }
      TableUpdate.evolve(table, wanted, input, properties);
      TableUpdate.hideIfEmpty(table, wanted, input);
      return table;
    }
    properties.putAll(StoredOffsets.startOf(input));
    properties.put(LakeProperties.BUILD, UUID.randomUUID().toString());
    if (table != null && HiddenColumns.exist(Rebuild.shown(table))) {
      properties.put(HiddenColumns.FIELDS, "");
    }
    if (table == null) {
      lake.build(place, layout.schema())
          .withPartitionSpec(layout.spec())
          .withProperties(properties)
          .create();
    } else if (place.isHive()) {
      emptyLedger(table, layout, properties);
    } else if (unclaimed && wanted.isAppendOnly() && new ExistingTable(table, wanted).hasRows()) {
      appendTo(new ExistingTable(table, wanted), input, properties);
    } else {
      empty(table, wanted, properties);
    }
    Table ready = lake.load(place);
    if (wanted.mode() == Mode.DERIVED && !Rebuild.isUnderWay(ready)) {
      empty(ready, wanted, properties);
    }
    TableUpdate.hideIfEmpty(ready, wanted, input);
    return ready;
  }

  /** The properties to set. They include the format version only if it must change. */
  private Map<String, String> properties(Destination wanted, @Nullable Table table) {
    Map<String, String> properties = new HashMap<>(wanted.options().icebergProperties());
    properties.keySet().removeIf(key -> wanted.place().isHive() && !key.startsWith("lakehop."));
    properties.put(Ownership.OWNER, wanted.owner());
    properties.put(LakeProperties.MODE, wanted.mode().key());
    properties.put(LakeProperties.PARTITION_BY, wanted.partitionBy());
    int format = TableInspection.format(wanted, table);
    properties.compute(
        TableProperties.FORMAT_VERSION,
        (key, asked) ->
            table != null && TableUtil.formatVersion(table) == format
                ? null
                : Integer.toString(format));
    Map<String, String> given = table == null ? Map.of() : table.properties();
    properties.putAll(Keeps.properties(wanted, given));
    MetadataRetention.properties(wanted, given, lake.isNessie()).forEach(properties::putIfAbsent);
    if (Ownership.isUnclaimed(given)) {
      properties.putIfAbsent(
          TableProperties.MANIFEST_MIN_MERGE_COUNT,
          given.getOrDefault(TableProperties.MANIFEST_MIN_MERGE_COUNT, "10"));
    }
    if (table != null && Ownership.isUnclaimed(table.properties())) {
      properties.put(Ownership.GIVEN, "true");
      if (lake.hasStorageHandler(wanted.place())) {
        // Without this property, a commit would remove the storage handler.
        properties.putIfAbsent(TableProperties.ENGINE_HIVE_ENABLED, "true");
      }
    }
    return properties;
  }

  /** Adopts a user's append-only table: an empty commit on top of its rows starts the offsets. */
  private static void appendTo(ExistingTable given, Input input, Map<String, String> properties) {
    Table table = given.table();
    String format = properties.remove(TableProperties.FORMAT_VERSION);
    if (format != null) {
      table.updateProperties().set(TableProperties.FORMAT_VERSION, format).commit();
    }
    tagAsFound(table);
    properties.put(LakeProperties.ADOPTED_ROWS, Long.toString(given.rows(Long.MAX_VALUE)));
    Transaction transaction = table.newTransaction();
    TableUpdate.fitColumns(transaction, given.wanted(), given.columnsToRelax());
    StoredOffsets.commit(
        transaction,
        transaction.newAppend(),
        input,
        input.firstOffsets(),
        input.firstOffsets(),
        properties);
  }

  /**
   * Restarts a table with no rows. If this pipeline wrote rows, readers keep them until the rebuild
   * is complete. A partial query result may be wrong, so a derived table always starts as a build.
   */
  private void empty(Table table, Destination wanted, Map<String, String> properties) {
    Map<String, String> before = table.properties();
    boolean unclaimed = Ownership.isUnclaimed(before);
    TableLayout layout =
        unclaimed || before.containsKey(Ownership.GIVEN)
            ? new ExistingTable(table, wanted)
                .layout(!unclaimed && !SchemaEvolution.keepsPartitioning(table, wanted))
            : TableLayout.of(wanted);
    if (before.containsKey(LakeProperties.ADOPTED_ROWS)) {
      properties.put(LakeProperties.ADOPTED_ROWS, "0");
    }
    Snapshot last = table.currentSnapshot();
    if (Rebuild.isUnderWay(table)
        || ((last != null || wanted.mode() == Mode.DERIVED) && Ownership.isOurs(wanted, before))) {
      Rebuild.begin(table, layout, properties);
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

  /** Uses no replace transaction, whose retry would overwrite a publisher's newer properties. */
  private static void emptyLedger(
      Table ledger, TableLayout layout, Map<String, String> properties) {
    TableOperations operations = operationsOf(ledger);
    Tasks.foreach(operations)
        .retry(MOST_RETRIES)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            same -> {
              TableMetadata base = operations.refresh();
              operations.commit(base, ReplacementMetadata.of(base, layout, properties));
            });
  }
}
