package io.lakehop.lake.table;

import io.lakehop.hive.publish.HivePublishing;
import io.lakehop.hive.publish.PartitionWatermark;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.SourceSample;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One generation and schema version of a table in one store.
 *
 * @param deadLetters the table for a stream's records that do not parse
 * @param sample how the topic stood when the table was taken up
 */
public record TargetTable(
    SourceTopic origin,
    Destination rows,
    @Nullable Destination deadLetters,
    SourceSample sample,
    Attempt attempt)
    implements Serializable {

  /** A table in one store, whatever its generation, its schema version and the attempt. */
  public record Id(TableName table, Store store) {}

  /** The table as the config has it. */
  public static TargetTable of(
      Config config, Lake lake, SourceTopic origin, Store store, SourceSample sample) {
    TableOptions options = origin.options(config);
    LakeTableId place = lake.place(store, origin.table(), options.name());
    return at(config, lake, origin, place, options, sample);
  }

  /** The same under another name, where it takes over no table that has rows. */
  public TargetTable copyAt(Config config, Lake lake, LakeTableId place) {
    return at(config, lake, origin, place, origin.options(config).withAdopt(false), sample);
  }

  private static TargetTable at(
      Config config,
      Lake lake,
      SourceTopic origin,
      LakeTableId place,
      TableOptions configured,
      SourceSample sample) {
    Mode mode = origin.feed().mode();
    Destination rows =
        Destinations.of(
            config, lake, place, mode, origin.lakeSchema(), origin.earlier(), configured);
    boolean setsAside =
        origin instanceof SourceTopic.Events events
            && events.stream().onError() == StreamConfig.OnError.DEAD_LETTER;
    return new TargetTable(
        origin,
        rows,
        setsAside ? Destinations.deadLettersOf(lake, rows) : null,
        sample,
        Attempt.ONLY);
  }

  public TargetTable withFeed(Feed feed) {
    return new TargetTable(origin.withFeed(feed), rows, deadLetters, sample, attempt);
  }

  public TargetTable in(Attempt other) {
    return new TargetTable(origin, rows, deadLetters, sample, other);
  }

  public List<Destination> destinations() {
    return deadLetters == null ? List.of(rows) : List.of(rows, deadLetters);
  }

  public TableName table() {
    return origin.table();
  }

  public Feed feed() {
    return origin.feed();
  }

  public Store store() {
    return rows.place().store();
  }

  /**
   * What publishes it after its commits. Null unless it is a Hive table.
   *
   * @param pace the time between samples of its topic
   * @param lock keeps a pass for an earlier schema version from overlapping one for this
   */
  public @Nullable HivePublishing publishing(Lake lake, Duration pace, Object lock) {
    if (store() != Store.HIVE) {
      return null;
    }
    Duration idleTimeout =
        origin instanceof SourceTopic.Events events ? events.stream().idleTimeout() : null;
    PartitionWatermark watermark = new PartitionWatermark(sample, idleTimeout, pace);
    return new HivePublishing(lake, rows, deadLetters, feed(), watermark, lock);
  }

  public long maxRate() {
    return origin instanceof SourceTopic.Events events ? events.stream().maxRate() : 0;
  }

  public Id id() {
    return new Id(table(), store());
  }

  /** Why the table can't go on in a topic that has lost offsets, and the way out. */
  public Problem lostOffsets(String which) {
    String cause = "Kafka no longer has %s of topic %s. ".formatted(which, feed().topic());
    return feed().mode() == Mode.MIRROR
        ? new Problem(
            ProblemCode.DAMAGED_TOPIC,
            cause + "To rebuild the table from MySQL, run " + table().resyncCommand() + ".")
        : new Problem(
            ProblemCode.LOST_RECORDS,
            cause
                + "To go on without the lost records, stop kafka-to-lake and run "
                + table().command("replay", "--from earliest --accept-gap")
                + ".");
  }

  /** Why the table can't go on in a topic that is not the one it was reading. */
  public String lostTopic() {
    if (origin instanceof SourceTopic.Events events) {
      return events.stream().otherTopic();
    }
    return "Topic %s was deleted or created again. Restart cdc-to-kafka, %s."
        .formatted(
            feed().topic(),
            feed().mode() == Mode.MIRROR
                ? "which then reads the table afresh"
                : "and follow what `lakehop status` then says");
  }
}
