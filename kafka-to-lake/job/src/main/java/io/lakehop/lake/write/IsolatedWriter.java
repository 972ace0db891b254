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
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.schema.Mode;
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
 * Drives one attempt's {@link TableWriter} from the Flink task. Work with the catalog and the
 * storage runs on other threads, one step at a time and in order. The task waits for a step that is
 * making progress. While a step waits for a server, the task goes on with the other tables, and
 * this table's records stay in Kafka.
 */
final class IsolatedWriter {
  private final Config config;
  private final Lake lake;
  private final CallPool pool;
  private final TargetTable target;
  private final Consumer<Written> output;
  private final Queue<Work> steps = new ArrayDeque<>();
  private final Object lock = new Object();
  private Backpressure backpressure = new Backpressure();
  private @Nullable Call<List<Written>> call;
  private @Nullable Problem stall;
  private volatile @Nullable TableWriter writer;
  private volatile long bytes;
  private volatile boolean ended;
  private boolean hasRecords;

  private interface Work {
    void run(List<Written> results) throws IOException;
  }

  IsolatedWriter(
      Config config, Lake lake, CallPool pool, TargetTable target, Consumer<Written> output) {
    this.config = config;
    this.lake = lake;
    this.pool = pool;
    this.target = target;
    this.output = output;
  }

  boolean hasCuts() {
    return target.hasCuts();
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
    backpressure = opened.backpressure();
    backpressure.set(isLate(), ended);
    output.accept(new Written.Opened(target));
  }

  void add(Fetched.Records records) throws InterruptedException {
    hasRecords = true;
    Work step = results -> add(records, results);
    if (!ended && !isLate() && writer != null && target.feed().mode() == Mode.MIRROR) {
      // A mirror does little more than buffer its records, which is not worth a switch of threads.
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
      own =
          TableWriter.of(
              config,
              lake,
              target,
              table,
              StoredOffsets.read(table, target.feed()).orElse(List.of()),
              new OffsetSet());
      writer = own;
    }
    Optional<Problem> problem = own.add(records);
    if (problem.isPresent()) {
      flush(results);
      end(new Written.Blocked(target, problem.get()), results);
    } else if (own.isFull()) {
      flush(results);
    }
  }

  void flush() throws InterruptedException {
    if (hasRecords) {
      hasRecords = false;
      take(this::flush);
    } else {
      rest();
    }
  }

  /** The memory that {@link #rest} can free. */
  long rememberedBytes() {
    TableWriter own = writer;
    return own == null || isLate() ? 0 : own.rememberedBytes();
  }

  void rest() {
    if (!isLate()) {
      Optional.ofNullable(writer).ifPresent(TableWriter::rest);
    }
  }

  private void flush(List<Written> results) throws IOException {
    TableWriter own = writer;
    if (own != null) {
      own.flush().ifPresent(batch -> results.add(new Written.Batch(target, batch)));
    }
  }

  /** Closes the files at a cut, and passes the cut on after them. */
  void reach(Fetched.Reached cut) throws InterruptedException {
    hasRecords = false;
    take(
        results -> {
          flush(results);
          results.add(new Written.Reached(target, cut.step(), cut.partitions()));
        });
  }

  void block(Problem problem) throws InterruptedException {
    take(results -> end(new Written.Blocked(target, problem), results));
  }

  private void end(Written last, List<Written> results) {
    ended = true;
    results.add(last);
  }

  private void take(Work step) throws InterruptedException {
    if (!ended) {
      steps.add(step);
    }
    advance(isLate() ? Duration.ZERO : Call.GRACE);
  }

  /** Runs the queued steps until none is left, or one has waited for {@code patience}. */
  void advance(Duration patience) throws InterruptedException {
    while (call != null || !steps.isEmpty()) {
      if (call == null) {
        Work next = steps.remove();
        call = pool.submit(() -> run(next));
      }
      Call<List<Written>> running = call;
      if (!running.await(patience)) {
        fallBehind(running);
        return;
      }
      call = null;
      reportStall(null);
      running.result().forEach(output);
    }
    backpressure.set(false, ended);
  }

  /** Runs all queued steps, and gives the attempt up if one waits for {@code patience}. */
  void awaitSteps(Duration patience) throws InterruptedException {

    while (call != null) {
      advance(call.waited().plus(Call.GRACE));
      if (call != null && call.waited().compareTo(patience) >= 0) {
        giveUp();
      }
    }
  }

  private void fallBehind(Call<?> late) {
    backpressure.set(true, false);
    late.stall().ifPresent(this::reportStall);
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

  private void reportStall(@Nullable Problem problem) {
    boolean hasChanged = (problem == null) != (stall == null);
    stall = problem;
    if (hasChanged) {
      output.accept(new Written.Waiting(target, problem));
    }
  }

  private List<Written> run(Work step) {
    List<Written> results = new ArrayList<>();
    synchronized (lock) {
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

  /** Ends the attempt. Returns the call that deletes the files which no owner was given. */
  Call<Boolean> abandon() {
    ended = true;
    bytes = 0;
    steps.clear();
    backpressure.set(false, true);
    if (call != null) {
      call.abandon();
      call = null;
    }
    return pool.submit(
        () -> {
          synchronized (lock) {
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
