package io.lakehop.sql.changelog;

import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.RecomputeRequired;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import io.lakehop.sql.changelog.SourceGroup.Purpose;
import io.lakehop.sql.changelog.StepBoard.Step;
import io.lakehop.sql.cut.Choice;
import io.lakehop.sql.cut.ControlReader;
import io.lakehop.sql.cut.CutFinder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Tells one source of a {@link SourceGroup} which snapshot to go to at each step. The group's first
 * source chooses for all. The others choose only if it is late, so they never depend on it.
 */
final class GroupSteps implements AutoCloseable {
  private static final Duration FOR_THE_FIRST_SOURCE = Duration.ofSeconds(5);
  private static final Duration FOR_A_SLOW_TABLE = Duration.ofSeconds(30);
  private static final long POLL_MILLIS = 10;

  private final SourceGroup group;
  private final int index;
  private final StepBoard board;
  private final Lake lake;
  private final @Nullable ControlReader control;
  private final CutFinder finder;
  private final Map<LakeTableId, Table> tables = new HashMap<>();
  private @Nullable Step last;

  GroupSteps(Config config, Lake lake, SourceGroup group, int index, StepBoard board) {
    Config withKafka = group.withKafka();
    this.group = group;
    this.index = index;
    this.board = board;
    this.lake = lake;
    this.control = withKafka == null ? null : new ControlReader(() -> withKafka, true);
    this.finder = new CutFinder(config, lake, control);
  }

  /** The snapshot to go to before a checkpoint's barrier, or without one in the latest step. */
  long next(@Nullable Long checkpoint) throws IOException, InterruptedException {
    long number = checkpoint != null ? checkpoint : last == null ? 1 : last.number() + 1;
    long turnAt = System.nanoTime() + (index == 0 ? 0 : FOR_THE_FIRST_SOURCE.toNanos());
    while (true) {
      Optional<Step> step = checkpoint == null ? board.latest(number) : board.find(number);
      if (step.isEmpty() && System.nanoTime() >= turnAt) {
        List<Long> positions = board.positions(group.scans().size()).orElse(null);
        if (positions != null) {
          step = Optional.of(board.propose(choose(number, positions)));
        }
      }
      if (step.isPresent()) {
        tell(step.get());
        last = step.get();
        return last.snapshots().get(index);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private void tell(Step step) {
    if (index == 0 && group.purpose() == Purpose.QUERY) {
      step.notices().stream()
          .filter(notice -> last == null || !last.notices().contains(notice))
          .forEach(CutFinder::print);
    }
  }

  private Step choose(long number, List<Long> positions) throws InterruptedException {
    List<CutFinder.Source> sources =
        IntStream.range(0, positions.size())
            .mapToObj(each -> new CutFinder.Source(scan(each).place(), positions.get(each)))
            .toList();
    List<Long> owed = new ArrayList<>();
    for (CutFinder.Source source : sources) {
      boolean mustCatchUp = last == null && group.purpose() == Purpose.CATCH_UP;
      owed.add(
          mustCatchUp
              ? Choice.Pin.atHead(source.place(), latest(source.place())).sequenceNumber()
              : 0);
    }
    Choice choice =
        finder.await(
            sources,
            this::latest,
            found -> obstacle(found, positions, owed).isEmpty(),
            FOR_A_SLOW_TABLE);
    Optional<String> obstacle = obstacle(choice, positions, owed);
    if (obstacle.isPresent()) {
      throw new TableProblem(ProblemCode.BAD_QUERY, obstacle.get());
    }
    return new Step(
        number,
        choice.pins().stream().map(Choice.Pin::snapshotId).toList(),
        choice.asOf(),
        choice.isNewest() ? null : String.valueOf(choice.slowest()),
        choice.notices());
  }

  /** {@code owed} has, for each source, the least sequence number that its snapshot may have. */
  private Optional<String> obstacle(Choice choice, List<Long> positions, List<Long> owed) {
    for (int source = 0; source < positions.size(); source++) {
      Choice.Pin pin = choice.pins().get(source);
      List<String> read =
          pin.snapshotId() == positions.get(source)
              ? List.of()
              : scan(source).columns().stream().map(Types.NestedField::name).toList();
      Optional<String> obstacle = choice.obstacle(source, read);
      if (obstacle.isPresent()) {
        return obstacle;
      }
      if (!pin.isHead() && pin.sequenceNumber() < owed.get(source)) {
        return Optional.of(
            choice.heldBack(
                "The newest rows of %s lie beyond the last cut that the query's tables have in common"
                    .formatted(pin.place())));
      }
    }
    return Optional.empty();
  }

  private ProjectedScan scan(int source) {
    return group.scans().get(source);
  }

  private Table latest(LakeTableId place) {
    try {
      Table table =
          tables.computeIfAbsent(
              place, first -> lake.find(place).orElseThrow(() -> RecomputeRequired.dropped(place)));
      table.refresh();
      return table;
    } catch (NoSuchTableException e) {
      throw RecomputeRequired.dropped(place);
    } catch (RuntimeException e) {
      throw Jobs.failure(LakeFailures.ofReading(place, e));
    }
  }

  @Override
  public void close() {
    Quietly.close(control);
  }
}
