package io.lakehop.model.merge;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a merged table's cuts from those of the servers, in the order of their times. Its cut is
 * one cut of each server, and has the sum of their numbers.
 *
 * <p>A server's cut that is to be tagged waits a short while for the other servers to come to
 * theirs. If one does not, the others go on, and there is no tag. Not thread-safe.
 */
public final class MergeCuts {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Predicate<Cut> isScheduled;
  private final Map<String, Lane> servers = new TreeMap<>();

  private static final class Lane {
    final Deque<Cut> ahead = new ArrayDeque<>();
    @Nullable Cut present;
    long arrivedAt;
    boolean isActive = true;
  }

  /** {@code isScheduled} says whether {@code lake.tags} gives a server's cut a tag. */
  public MergeCuts(Predicate<Cut> isScheduled) {
    this.isScheduled = isScheduled;
  }

  /** Names a server, which may have no cut yet. One that has left the config holds nothing back. */
  public void expect(@Nullable String server, boolean isActive) {
    lane(server).isActive = isActive;
  }

  public void add(@Nullable String server, Cut cut) {
    lane(server).ahead.add(cut);
  }

  private Lane lane(@Nullable String server) {
    return servers.computeIfAbsent(Objects.toString(server, ""), none -> new Lane());
  }

  /** Moves one server on to its next cut, if any may at this epoch millisecond. */
  public boolean advance(long now) {
    Lane next =
        servers.values().stream()
            .filter(lane -> !lane.ahead.isEmpty() && !waits(lane, now))
            .min(
                Comparator.comparingLong(
                    lane -> lane.present == null ? 0 : lane.ahead.element().previousTime()))
            .orElse(null);
    if (next != null) {
      next.present = next.ahead.remove();
      next.arrivedAt = now;
    }
    return next != null;
  }

  private boolean waits(Lane lane, long now) {
    Cut own = lane.present;
    if (own == null
        || now - lane.arrivedAt > PATIENCE.toMillis()
        || !(own.request().isPresent() || isScheduled.test(own))) {
      return false;
    }
    return servers.values().stream()
        .filter(other -> other.isActive && isUp(other, own))
        .map(other -> other.present)
        .anyMatch(
            theirs ->
                theirs == null
                    || (own.request().isPresent()
                        ? !own.lastRequest().equals(theirs.lastRequest())
                        : theirs.mark().time() < Cut.quarterHourOf(own.mark().time())));
  }

  private static boolean isUp(Lane lane, Cut since) {
    return !lane.ahead.isEmpty()
        || (lane.present != null
            && since.writtenAt() - lane.present.writtenAt() < PATIENCE.toMillis());
  }

  /** Whether the cut that the servers stand at may be one to tag. */
  public boolean mayBeTagged() {
    return cuts().anyMatch(cut -> cut.request().isPresent() || isScheduled.test(cut));
  }

  private Stream<Cut> cuts() {
    return servers.values().stream().map(lane -> lane.present).filter(Objects::nonNull);
  }

  /** The state of each table, at its server's present cut. */
  public Stream<TableState> tables() {
    return cuts().flatMap(cut -> cut.tables().values().stream());
  }

  /**
   * The cut that the servers stand at, with only the merged table in it. Every moment at which all
   * of them stood there ends at it.
   *
   * @param previous the number of the cut that it follows
   */
  public Cut cut(TableState merged, long previous) {
    List<Cut> active =
        servers.values().stream()
            .filter(lane -> lane.isActive)
            .map(lane -> lane.present)
            .filter(Objects::nonNull)
            .toList();
    boolean isWhole =
        servers.values().stream().allMatch(lane -> !lane.isActive || lane.present != null);
    long time = isWhole ? active.stream().mapToLong(cut -> cut.mark().time()).min().orElse(0) : 0;
    List<Optional<String>> requests = active.stream().map(Cut::request).distinct().toList();
    String answered =
        active.stream().flatMap(cut -> cut.lastRequest().stream()).findFirst().orElse(null);
    Mark.Link link =
        new Mark.Link(
            cuts().mapToLong(Cut::number).sum(),
            previous,
            active.stream().mapToLong(Cut::previousTime).max().orElse(time),
            0,
            answered,
            isWhole && requests.size() == 1 && requests.get(0).isPresent());
    return new Cut(
        new Mark(position(), time, 0, 0).linked(link),
        cuts().mapToLong(Cut::writtenAt).max().orElse(0),
        Map.of(merged.table(), isWhole ? merged : merged.seenAs(TableState.Phase.STALE)));
  }

  /** With several servers, this reads as {@code east:binlog.000001:4,west:binlog.000007:90}. */
  private BinlogPosition position() {
    List<String> all = new ArrayList<>();
    servers.forEach(
        (name, lane) -> {
          if (lane.present != null) {
            all.add((name.isEmpty() ? "" : name + ":") + lane.present.mark().position());
          }
        });
    return BinlogPosition.parse(String.join(",", all));
  }
}
