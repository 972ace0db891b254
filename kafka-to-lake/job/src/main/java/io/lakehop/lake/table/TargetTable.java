package io.lakehop.lake.table;

import io.lakehop.hive.publish.HivePublishing;
import io.lakehop.hive.publish.PartitionWatermark;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.SourceSample;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt writes: one generation and schema version of a table, in one store.
 *
 * @param deadLetters the table for a stream's records that do not parse
 * @param sample the topic's state when the attempt began
 */
public record TargetTable(
    SourceTopic source,
    Destination rows,
    @Nullable Destination deadLetters,
    SourceSample sample,
    Attempt attempt)
    implements Serializable {

  /** A lake table, whatever its generation, its schema version and the attempt. */
  public record Id(TableName table, Target target) implements Serializable {
    public Store store() {
      return target.store();
    }
  }

  public static TargetTable of(
      Config config, Lake lake, SourceTopic source, Store store, SourceSample sample) {
    return of(config, lake, source, Target.of(store), sample);
  }

  public static TargetTable of(
      Config config, Lake lake, SourceTopic source, Target target, SourceSample sample) {
    TableOptions options = source.options(config);
    return at(
        config,
        lake,
        source,
        placeOf(lake, source.table(), options, target),
        optionsOf(options, target.isHistory()),
        sample);
  }

  /** The name of one of a source table's lake tables. */
  public static LakeTableId placeOf(
      Lake lake, TableName table, TableOptions options, Target target) {
    String suffix = target.isHistory() ? ChangeTracking.HISTORY : "";
    return lake.place(
        target.store(),
        new TableName(table.database(), table.table() + suffix),
        options.name() == null ? null : options.name() + suffix);
  }

  /** A history adopts no table: its name is not the user's choice. */
  private static TableOptions optionsOf(TableOptions source, boolean isHistory) {
    TableOptions own = source.withTracking(source.tracking().of(isHistory));
    return isHistory ? own.withAdopt(false) : own;
  }

  /** This table under another name, where it may not adopt an existing table that has rows. */
  public TargetTable copyAt(Config config, Lake lake, LakeTableId place) {
    return at(
        config,
        lake,
        source,
        place,
        optionsOf(source.options(config), isHistory()).withAdopt(false),
        sample);
  }

  /** This table as of another generation or schema version of its topic. */
  public TargetTable reading(Config config, Lake lake, SourceTopic other) {
    return at(
            config,
            lake,
            other,
            rows.place(),
            optionsOf(other.options(config), isHistory()),
            sample)
        .in(attempt);
  }

  private static TargetTable at(
      Config config,
      Lake lake,
      SourceTopic source,
      LakeTableId place,
      TableOptions configured,
      SourceSample sample) {
    Mode mode = source.feed().mode();
    List<TableSchema> versions =
        Stream.concat(source.earlier().stream(), Stream.of(source.lakeSchema())).toList();
    if (mode == Mode.MIRROR) {
      versions = TrackedSchemas.of(versions, configured.tracking());
    }
    int latest = versions.size() - 1;
    Destination rows =
        Destinations.of(
            config,
            lake,
            place,
            mode,
            versions.get(latest),
            List.copyOf(versions.subList(0, latest)),
            configured);
    boolean setsAside =
        source instanceof SourceTopic.Events events
            && events.stream().onError() == StreamConfig.OnError.DEAD_LETTER;
    return new TargetTable(
        source,
        rows,
        setsAside ? Destinations.deadLettersOf(lake, rows) : null,
        sample,
        Attempt.ONLY);
  }

  public TargetTable withFeed(Feed feed) {
    return new TargetTable(source.withFeed(feed), rows, deadLetters, sample, attempt);
  }

  public TargetTable in(Attempt other) {
    return new TargetTable(source, rows, deadLetters, sample, other);
  }

  public List<Destination> destinations() {
    return deadLetters == null ? List.of(rows) : List.of(rows, deadLetters);
  }

  public TableName table() {
    return source.table();
  }

  public Feed feed() {
    return source.feed();
  }

  public Store store() {
    return rows.place().store();
  }

  /**
   * The hook that publishes a Hive table after its commits. Null for an Iceberg table.
   *
   * @param pace the time between samples of the topic
   * @param lock keeps the publishers of two schema versions from running at once
   */
  public @Nullable HivePublishing publishing(Lake lake, Duration pace, Object lock) {
    if (store() != Store.HIVE) {
      return null;
    }
    Duration idleTimeout =
        source instanceof SourceTopic.Events events ? events.stream().idleTimeout() : null;
    PartitionWatermark watermark = new PartitionWatermark(sample, idleTimeout, pace);
    return new HivePublishing(lake, rows, deadLetters, feed(), watermark, lock);
  }

  /** Whether the table commits only at cuts. A stream commits what it has at each checkpoint. */
  public boolean hasCuts() {
    return !feed().mode().isStream();
  }

  /** Null for a MySQL table. */
  public @Nullable StreamConfig stream() {
    return source instanceof SourceTopic.Events events ? events.stream() : null;
  }

  public long maxRate() {
    return source instanceof SourceTopic.Events events ? events.stream().maxRate() : 0;
  }

  public Id id() {
    return new Id(table(), new Target(store(), isHistory()));
  }

  private boolean isHistory() {
    return rows.keeps() == Keeps.VERSIONS;
  }

  /** Whether its rows need the operation, time and position of each record. */
  public boolean needsEvents() {
    return feed().mode() == Mode.CHANGELOG
        || rows.hasChangeColumns()
        || rows.keeps() != Keeps.NOTHING;
  }

  /** The problem of a table whose topic has lost offsets that it needs, with the fix. */
  public Problem lostOffsets(String which) {
    String cause = "Kafka no longer has %s of topic %s. ".formatted(which, feed().topic());
    if (feed().mode() == Mode.MIRROR) {
      String fix = "To rebuild the table from MySQL, run " + table().resyncCommand() + ".";
      return new Problem(ProblemCode.DAMAGED_TOPIC, cause + fix);
    }
    String replay = table().command("replay", "--from earliest --accept-gap");
    String fix = "To go on without the lost records, stop kafka-to-lake and run " + replay + ".";
    return new Problem(
        ProblemCode.LOST_RECORDS,
        cause
            + fix
            + (feed().mode() == Mode.STREAM_MIRROR
                ? " Then have its producer send all rows again."
                : ""));
  }

  /** The problem of a mirror's record that can't be applied. {@code why} is a clause. */
  public TableProblem unreadable(int partition, long offset, @Nullable String why) {
    if (source instanceof MergedTopics merged) {
      TableName shard = merged.merge().shardAt(partition).table();
      return new TableProblem(
          new Problem(
                  ProblemCode.DAMAGED_MIRROR,
                  "%s can't be applied: %s. Keep other producers off the topic, and run %s."
                      .formatted(
                          source.placeOf(partition, offset),
                          why,
                          shard.command("resync", "--rebuild")))
              .ofShard(shard));
    }
    return unreadable("Offset " + offset + " of partition " + partition, why);
  }

  public TableProblem unreadable(String which, @Nullable String why) {
    return new TableProblem(
        ProblemCode.DAMAGED_TOPIC,
        "%s in topic %s can't be applied: %s. Keep other producers off the topic, and run %s."
            .formatted(which, feed().topic(), why, table().resyncCommand()));
  }

  /** The message for a table whose topic was deleted or created again. */
  public String lostTopic() {
    if (source instanceof SourceTopic.Events events) {
      return events.stream().otherTopic();
    }
    if (source instanceof MergedTopics) {
      return "The topic of one of its shards was deleted or created again. The other shards go on in a moment.";
    }
    return "Topic %s was deleted or created again. Restart cdc-to-kafka, %s."
        .formatted(
            feed().topic(),
            feed().mode() == Mode.MIRROR
                ? "which then reads the table afresh"
                : "and follow what `lakehop status` then says");
  }

  private Object writeReplace() {
    return PackedTarget.of(this);
  }
}
