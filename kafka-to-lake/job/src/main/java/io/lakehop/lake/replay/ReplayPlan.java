package io.lakehop.lake.replay;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * What a replay will do to one lake table. Planning changes nothing.
 *
 * @param held the table's stored offsets; empty if the table does not exist
 * @param from per partition, the first offset to read
 * @param skipped how many offsets lie between {@code held} and {@code from}
 * @param lost for a changelog that skips lost records, the offset that the gap's row gets
 */
public record ReplayPlan(
    TargetTable target, List<Long> held, List<Long> from, long skipped, @Nullable Lost lost) {
  /** An offset that retention has removed. */
  public record Lost(int partition, long offset) {}

  /**
   * The command's options.
   *
   * @param into names a new {@code table} or {@code database.table}
   * @param until the latest commit time to apply; null to read to the topic's end
   */
  public record Request(
      StartPoint from, @Nullable Instant until, @Nullable String into, boolean acceptsGap) {
    public Request {
      if (until != null && into == null) {
        throw LakehopException.usage(
            "--until needs --into, since the pipeline's own table never goes back. Name a new table.");
      }
      if (until != null && from instanceof StartPoint.Time start && start.time().isAfter(until)) {
        throw LakehopException.usage("--from lies after --until. Give an earlier start.");
      }
    }

    /** A request to read to the topic's end. */
    public Request(StartPoint from, @Nullable String into, boolean acceptsGap) {
      this(from, null, into, acceptsGap);
    }
  }

  public List<Long> ends() {
    return target.feed().endOffsets();
  }

  /** Whether the replay reads all of a mirror's generation, and so replaces all its rows. */
  public boolean isWholeMirror() {
    return !target.rows().isAppendOnly() && from.equals(target.feed().firstOffsets());
  }

  /** Throws a {@link TableProblem} if the replay would skip records, or write a foreign table. */
  public static ReplayPlan make(
      Config config,
      Lake lake,
      KafkaClients clients,
      Admin admin,
      TargetTable live,
      Request request) {
    Feed feed = live.feed();
    TopicRange range =
        live.source()
            .range(clients, admin)
            .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, live.lostTopic()));
    TableProvisioner provisioner = new TableProvisioner(lake);
    UnaryOperator<List<Long>> start =
        unnamed -> start(clients, admin, range, feed, request, unnamed);
    if (request.into() != null) {
      LakeTableId place = lake.place(live.store(), live.table(), request.into());
      if (place.equals(live.rows().place())) {
        throw LakehopException.usage(
            "--into: %s is the pipeline's own table. Name a new one, or leave --into out."
                .formatted(place));
      }
      TargetTable target = live.copyAt(config, lake, place);
      ReplayPlan plan = fresh(target, range, start.apply(List.of()), true, request);
      Table copy = own(provisioner, target).orElse(null);
      if (copy == null) {
        return plan;
      }
      List<Long> first = StoredOffsets.first(copy);
      boolean fromOldest = request.from() instanceof StartPoint.Earliest;
      return plan.resumedIn(copy, fromOldest ? Offsets.furthest(first, range.oldest()) : first);
    }
    Table table = provisioner.findOwn(live.rows()).orElse(null);
    if (table == null) {
      return fresh(live, range, start.apply(List.of()), false, request);
    }
    if (!TableProvisioner.continues(table, live.rows(), feed)) {
      throw refusal(
          "Lake table %s is due to be rebuilt. Run `lakehop kafka-to-lake --until-caught-up` first."
              .formatted(live.rows().place()));
    }
    List<Long> held =
        Offsets.padded(StoredOffsets.read(table, feed).orElseThrow(), feed.endOffsets().size());
    List<Long> from = start.apply(held);
    return checked(
        new ReplayPlan(live, held, from, Offsets.between(held, from), null), range, held, request);
  }

  static TableProblem refusal(String message) {
    return new TableProblem(ProblemCode.REPLAY_REFUSED, message);
  }

  private static Optional<Table> own(TableProvisioner provisioner, TargetTable target) {
    try {
      return provisioner.findOwn(target.rows());
    } catch (TableProblem taken) {
      throw refusal(
          "%s exists already, and is no replay of this table. Give --into another name."
              .formatted(target.rows().place()));
    }
  }

  /** A replay into a copy that is run again resumes from the copy's stored offsets. */
  private ReplayPlan resumedIn(Table table, List<Long> itsStart) {
    LakeTableId place = target.rows().place();
    Optional<List<Long>> stored = StoredOffsets.read(table, target.feed());
    if (stored.isEmpty()
        || !Offsets.padded(itsStart, from.size()).subList(0, from.size()).equals(from)
        || !TableProvisioner.continues(table, target.rows(), target.feed())) {
      throw refusal(
          "Lake table %s exists already, from another start or with another end. Name a new one, or else %s."
              .formatted(place, place.howToDrop()));
    }
    List<Long> reached = Offsets.padded(stored.get(), from.size());
    return new ReplayPlan(target, reached, reached, 0, null);
  }

  /** Never starts before the generation: earlier records belong to an earlier table. */
  private static List<Long> start(
      KafkaClients clients,
      Admin admin,
      TopicRange range,
      Feed feed,
      Request request,
      List<Long> unnamed) {
    int partitions = feed.endOffsets().size();
    TopicRange used = range.first(partitions);
    List<Long> from =
        Offsets.furthest(
            used.resolve(clients, admin, request.from(), unnamed), feed.firstOffsets());
    return request.until() == null
        ? from
        : IntStream.range(0, partitions)
            .mapToObj(each -> Math.min(from.get(each), feed.endOffsets().get(each)))
            .toList();
  }

  /** Plans a new table. Part of a mirror gets its own generation, so no job takes it for whole. */
  private static ReplayPlan fresh(
      TargetTable target, TopicRange range, List<Long> from, boolean isCopy, Request request) {
    Feed feed = target.feed();
    boolean partOnPurpose =
        (isCopy || feed.mode().isStream()) && !(request.from() instanceof StartPoint.Earliest);
    long skipped = partOnPurpose ? 0 : Offsets.between(feed.firstOffsets(), from);
    Feed own = feed.startingAt(from, false);
    if (feed.mode() == Mode.MIRROR && !from.equals(feed.firstOffsets())) {
      own = own.withGeneration(feed.generation() + " from " + Offsets.format(from));
    }
    return checked(
        new ReplayPlan(target.withFeed(own), List.of(), from, skipped, null),
        range,
        feed.firstOffsets(),
        request);
  }

  private static @Nullable Lost lost(List<Long> needed, TopicRange range, int partitions) {
    return IntStream.range(0, partitions)
        .filter(partition -> Offsets.of(needed, partition) < range.oldest().get(partition))
        .mapToObj(partition -> new Lost(partition, range.oldest().get(partition) - 1))
        .findFirst()
        .orElse(null);
  }

  private static ReplayPlan checked(
      ReplayPlan plan, TopicRange range, List<Long> needed, Request request) {
    TargetTable target = plan.target;
    if (plan.skipped == 0) {
      return plan;
    }
    if (request.acceptsGap() && target.feed().mode() != Mode.MIRROR) {
      Lost lost =
          target.feed().mode() == Mode.CHANGELOG ? lost(needed, range, plan.from.size()) : null;
      return new ReplayPlan(target, plan.held, plan.from, plan.skipped, lost);
    }
    if (Offsets.between(needed, range.oldest()) > 0) {
      String upTo = Offsets.format(Offsets.furthest(needed, range.oldest()));
      if (request.until() != null) {
        throw refusal(
            "Kafka no longer has its records before %s. For a copy without them, pass --accept-gap."
                .formatted(upTo));
      }
      throw new TableProblem(
          target.lostOffsets(
              "the offsets from %s up to %s".formatted(Offsets.format(needed), upTo)));
    }
    throw refusal(
        "Lake table %s needs the records from %s on, so a start at %s would skip some. Start no later than that%s, or build another table with --into."
            .formatted(
                target.rows().place(),
                Offsets.format(needed),
                Offsets.format(plan.from),
                target.feed().mode() != Mode.MIRROR ? ", or pass --accept-gap" : ""));
  }
}
