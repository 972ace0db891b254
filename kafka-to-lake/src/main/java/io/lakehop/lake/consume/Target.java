package io.lakehop.lake.consume;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.HiveConfig;
import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.PartitionField;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.config.UpkeepOptions;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.hive.HiveNames;
import io.lakehop.lake.write.DeadLetters;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * One generation and schema version of a table in one store.
 *
 * @param deadLetters the table for a stream's records that do not parse
 * @param sample how the topic stood when the table was taken up
 */
public record Target(
    Origin origin,
    Destination rows,
    @Nullable Destination deadLetters,
    Sample sample,
    Attempt attempt)
    implements Serializable {

  /** A table in one store, whatever its generation, its schema version and the attempt. */
  public record Id(TableName table, Store store) {}

  /** The table as the config has it. */
  public static Target of(Config config, Lake lake, Origin origin, Store store, Sample sample) {
    TableOptions options = origin.options(config);
    return at(
        config, lake, origin, lake.place(store, origin.table(), options.name()), options, sample);
  }

  /** The same under another name, where it takes over no table that has rows. */
  public Target copyAt(Config config, Lake lake, Place place) {
    return at(config, lake, origin, place, origin.options(config).withAdopt(false), sample);
  }

  private static Target at(
      Config config,
      Lake lake,
      Origin origin,
      Place place,
      TableOptions configured,
      Sample sample) {
    TableOptions written =
        place.isHive()
            ? configured.withHive(
                lake.hive()
                    .defaults()
                    .overriddenBy(givenLevels(place, origin))
                    .overriddenBy(configured.hive()))
            : configured;
    UpkeepOptions upkeep = config.requireLake().upkeep().overriddenBy(configured.upkeep());
    checkUpkeep(
        upkeep,
        config.requireLake().commitInterval(),
        configured,
        place.isHive() && origin.feed().mode() == Mode.MIRROR ? lake.hive() : null);
    TableOptions options =
        new FormerNames(origin.earlier(), origin.lakeSchema())
            .followedIn(written, place.store())
            .withUpkeep(upkeep);
    String owner =
        HiveNames.inLatin1("pipeline " + config.name() + ", table " + origin.table().quoted());
    Destination rows =
        new Destination(
            place, owner, origin.feed().mode(), origin.lakeSchema(), origin.earlier(), options);
    boolean setsAside =
        origin instanceof Origin.Events events
            && events.stream().onError() == StreamConfig.OnError.DEAD_LETTER;
    return new Target(
        origin, rows, setsAside ? DeadLetters.beside(lake, rows) : null, sample, Attempt.ONLY);
  }

  /** {@code hive} is given for a Hive mirror, whose replaced files hold deleted values too. */
  private static void checkUpkeep(
      UpkeepOptions upkeep,
      Duration commitInterval,
      TableOptions table,
      @Nullable HiveConfig hive) {
    upkeep
        .conflict(commitInterval)
        .ifPresent(
            why -> {
              throw new TableProblem(
                  ProblemCode.BAD_SETTINGS,
                  "With its own `upkeep` laid over that of `lake`, " + why);
            });
    if (!upkeep.isOn() || upkeep.eraseDeletedWithin() == null) {
      return;
    }
    if ("false".equalsIgnoreCase(table.icebergProperties().get(TableProperties.GC_ENABLED))) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "With gc.enabled=false no file is deleted, so its erase-deleted-within can't be kept. Remove one of them.");
    }
    if (hive != null
        && hive.keepReplaced()
                .plus(hive.commitInterval().multipliedBy(4))
                .compareTo(upkeep.erasure())
            > 0) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Hive's files would keep deleted values for longer than its erase-deleted-within. Raise that to lake.hive.keep-replaced-files plus 4 times lake.hive.commit-interval, or lower those.");
    }
  }

  /** A Hive table that users partitioned by plain columns needs no {@code partition-by}. */
  private static HiveOptions givenLevels(Place place, Origin origin) {
    Set<String> columns =
        Stream.concat(origin.earlier().stream(), Stream.of(origin.lakeSchema()))
            .flatMap(version -> version.columns().stream())
            .map(column -> HiveNames.of(column.name()))
            .collect(Collectors.toSet());
    return place.givenKeys().isEmpty() || !columns.containsAll(place.givenKeys())
        ? HiveOptions.NONE
        : HiveOptions.partitionedBy(
            place.givenKeys().stream()
                .map(
                    key ->
                        new HiveOptions.Level(
                            key, new PartitionField(PartitionField.Transform.IDENTITY, key, 0)))
                .toList());
  }

  public Target withFeed(Feed feed) {
    return new Target(origin.withFeed(feed), rows, deadLetters, sample, attempt);
  }

  public Target in(Attempt other) {
    return new Target(origin, rows, deadLetters, sample, other);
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

  long maxRate() {
    return origin instanceof Origin.Events events ? events.stream().maxRate() : 0;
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
    if (origin instanceof Origin.Events events) {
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
