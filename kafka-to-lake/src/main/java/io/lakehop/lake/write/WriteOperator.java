package io.lakehop.lake.write;

import io.lakehop.contract.config.Config;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Target;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.iceberg.Table;

/**
 * Keeps a {@link TableWriter} for each table and store, and flushes at checkpoints or when memory
 * is used up.
 */
public final class WriteOperator extends AbstractStreamOperator<Written>
    implements OneInputStreamOperator<Fetched, Written>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int HEAP_SHARE = 6;

  private final Config pipeline;
  private final int jobs;
  private transient Lake lake;
  private transient Map<Target.Id, TableWriter> writers;
  private transient Set<Target.Id> ended;
  private transient long budget;

  /** {@code jobs} is how many like this one share its part of the heap. */
  public WriteOperator(Config pipeline, int jobs) {
    this.jobs = jobs;
    this.pipeline = pipeline;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** The heap that one of so many writing threads may fill. */
  public static long budget(int threads) {
    return Math.min(512L << 20, Runtime.getRuntime().maxMemory() / HEAP_SHARE / threads);
  }

  @Override
  public void open() {
    writers = new HashMap<>();
    ended = new HashSet<>();
    budget = budget(jobs * getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
    lake = new Lake(pipeline);
  }

  @Override
  public void processElement(StreamRecord<Fetched> element) {
    Fetched fetched = element.getValue();
    Target target = fetched.target();
    if (fetched instanceof Fetched.Opened) {
      takeUp(target);
    } else if (ended.contains(target.id())) {
      return;
    } else if (fetched instanceof Fetched.Stuck stuck) {
      block(target, stuck.problem());
    } else if (fetched instanceof Fetched.Records records) {
      write(records);
    }
    if (writers.values().stream().mapToLong(TableWriter::bufferedBytes).sum() > budget) {
      flush(
          Collections.max(writers.values(), Comparator.comparingLong(TableWriter::bufferedBytes)));
    }
  }

  /** The table's last writer may be for a generation or a schema version that is over. */
  private void takeUp(Target target) {
    for (TableWriter writer : List.copyOf(writers.values())) {
      if (writer.target().isSameTable(target)) {
        if (writer.target().id().equals(target.id())) {
          flush(writer);
        }
        drop(writer.target());
      }
    }
    output.collect(new StreamRecord<>(new Written.Opened(target)));
  }

  private void write(Fetched.Records records) {
    Target target = records.target();
    TableWriter writer = writers.get(target.id());
    Optional<String> problem;
    try {
      if (writer == null) {
        Table table = lake.load(target.rows().place());
        Ownership.checkStillOurs(target.rows(), table.properties());
        if (!StoredOffsets.isLaidOutFor(table, target.feed())) {
          ended.add(target.id());
          return;
        }
        writer = TableWriter.of(lake, target, table, new OffsetSet());
        writers.put(target.id(), writer);
      }
      problem = writer.add(records);
    } catch (IOException | RuntimeException e) {
      fail(target, e);
      return;
    }
    if (problem.isPresent()) {
      flush(writer);
      block(target, problem.get());
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    endInput();
  }

  @Override
  public void endInput() {
    List.copyOf(writers.values()).forEach(this::flush);
  }

  private void flush(TableWriter writer) {
    Optional<Written.Batch> batch = Optional.empty();
    try {
      batch = writer.flush();
    } catch (IOException | RuntimeException e) {
      fail(writer.target(), e);
    }
    batch.ifPresent(written -> output.collect(new StreamRecord<>(written)));
  }

  private void fail(Target target, Exception failure) {
    block(target, LakeFailures.problemOf(target.table(), target.feed().mode(), failure));
  }

  private void block(Target target, String problem) {
    ended.add(target.id());
    drop(target);
    output.collect(new StreamRecord<>(new Written.Blocked(target, problem)));
  }

  private void drop(Target target) {
    Optional.ofNullable(writers.remove(target.id())).ifPresent(TableWriter::abandon);
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (lake != null) {
      writers.values().forEach(TableWriter::abandon);
      lake.close();
    }
  }
}
