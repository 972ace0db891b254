package io.lakehop.lake.write;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.lake.consume.Backpressure;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import io.lakehop.model.process.StallWatch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's {@link TableWriter}, whose work with the catalog and the storage runs on other
 * threads, a step at a time. The task waits for a step while it works. While it waits for a server,
 * the task goes on with the other tables, and this one's records stay in Kafka.
 */
final class IsolatedWriter {
  private final Lake lake;
  private final CallPool pool;
  private final TargetTable target;
  private final Consumer<Written> output;
  private final Queue<Step> steps = new ArrayDeque<>();
  private final Object turn = new Object();
  private Backpressure brake = new Backpressure();
  private @Nullable Call<List<Written>> call;
  private @Nullable Problem stall;
  private volatile @Nullable TableWriter writer;
  private volatile long bytes;
  private volatile boolean ended;
  private boolean hasRecords;

  private interface Step {
    void run(List<Written> results) throws IOException;
  }

  IsolatedWriter(Lake lake, CallPool pool, TargetTable target, Consumer<Written> output) {
    this.lake = lake;
    this.pool = pool;
    this.target = target;
    this.output = output;
  }

  Attempt attempt() {
    return target.attempt();
  }

  long bufferedBytes() {
    return bytes;
  }

  /** Whether a step is waiting for a server. */
  boolean isLate() {
    return call != null;
  }

  void open(Fetched.Opened opened) {
    brake = opened.brake();
    brake.set(isLate(), ended);
    output.accept(new Written.Opened(target));
  }

  void add(Fetched.Records records) throws InterruptedException {
    hasRecords = true;
    Step step = results -> add(records, results);
    if (!ended && !isLate() && writer != null && !target.rows().isAppendOnly()) {
      // A mirror only gathers its records, which is not worth a change of threads.
      run(step).forEach(output);
    } else {
      take(step);
    }
  }

  private void add(Fetched.Records records, List<Written> results) throws IOException {
    TableWriter own = writer;
    if (own == null) {
      Table table = lake.load(target.rows().place());
      Ownership.checkStillOurs(target.rows(), table.properties());
      if (!StoredOffsets.isLaidOutFor(table, target.feed())) {
        end(new Written.Outdated(target), results);
        return;
      }
      own = TableWriter.of(lake, target, table, new OffsetSet());
      writer = own;
    }
    Optional<Problem> problem = own.add(records);
    if (problem.isPresent()) {
      flush(results);
      end(new Written.Blocked(target, problem.get()), results);
    }
  }

  void flush() throws InterruptedException {
    if (hasRecords) {
      hasRecords = false;
      take(this::flush);
    }
  }

  private void flush(List<Written> results) throws IOException {
    TableWriter own = writer;
    if (own != null) {
      own.flush().ifPresent(batch -> results.add(new Written.Batch(target, batch)));
    }
  }

  void block(Problem problem) throws InterruptedException {
    take(results -> end(new Written.Blocked(target, problem), results));
  }

  private void end(Written last, List<Written> results) {
    ended = true;
    results.add(last);
  }

  private void take(Step step) throws InterruptedException {
    if (!ended) {
      steps.add(step);
    }
    advance(isLate() ? Duration.ZERO : Call.GRACE);
  }

  /** Runs its steps until none is left, or one has waited for so long. */
  void advance(Duration patience) throws InterruptedException {
    while (call != null || !steps.isEmpty()) {
      if (call == null) {
        Step next = steps.remove();
        call = pool.submit(() -> run(next));
      }
      Call<List<Written>> running = call;
      if (!running.await(patience)) {
        fallBehind(running);
        return;
      }
      call = null;
      tell(null);
      running.result().forEach(output);
    }
    brake.set(false, ended);
  }

  /** The same for as long as the attempt may wait, after which it is given up. */
  void awaitSteps(Duration patience) throws InterruptedException {

    while (call != null) {
      advance(call.waited().plus(Call.GRACE));
      if (call != null && call.waited().compareTo(patience) >= 0) {
        giveUp();
      }
    }
  }

  private void fallBehind(Call<?> late) {
    brake.set(true, false);
    late.stall().ifPresent(this::tell);
    if (late.waited().compareTo(target.attempt().patience()) >= 0) {
      giveUp();
    }
  }

  private void giveUp() {
    output.accept(
        new Written.Blocked(
            target, requireNonNullElse(stall, Call.hung(StallWatch.Server.STORAGE))));
    abandon();
  }

  private void tell(@Nullable Problem problem) {
    boolean isNews = (problem == null) != (stall == null);
    stall = problem;
    if (isNews) {
      output.accept(new Written.Waiting(target, problem));
    }
  }

  private List<Written> run(Step step) {
    List<Written> results = new ArrayList<>();
    synchronized (turn) {
      try {
        if (!ended) {
          step.run(results);
        }
      } catch (IOException | RuntimeException e) {
        if (!ended) {
          Problem problem = LakeFailures.problemOf(lake, target.table(), target.feed().mode(), e);
          end(new Written.Blocked(target, problem), results);
        }
      }
      if (ended) {
        dropFiles();
      }
      TableWriter own = writer;
      bytes = own == null ? 0 : own.bufferedBytes();
    }
    return results;
  }

  /**
   * Ends the attempt, and deletes the files that nobody was told of. It gives the call that does
   * so.
   */
  Call<Boolean> abandon() {
    ended = true;
    bytes = 0;
    steps.clear();
    brake.set(false, true);
    if (call != null) {
      call.abandon();
      call = null;
    }
    return pool.submit(
        () -> {
          synchronized (turn) {
            dropFiles();
          }
          return true;
        });
  }

  private void dropFiles() {
    TableWriter last = writer;
    writer = null;
    if (last != null) {
      last.abandon();
    }
  }
}
