package io.lakehop.lake.write;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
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

/**
 * Keeps a {@link TableWriter} for each table, and flushes at checkpoints or when memory is used up.
 */
public final class WriteOperator extends AbstractStreamOperator<Written>
    implements OneInputStreamOperator<Fetched, Written>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int HEAP_SHARE = 6;

  private final Config pipeline;
  private transient Lake lake;
  private transient Map<TableName, TableWriter> writers;
  private transient Set<String> endedGenerations;
  private transient long budget;

  public WriteOperator(Config pipeline) {
    this.pipeline = pipeline;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void open() {
    writers = new HashMap<>();
    endedGenerations = new HashSet<>();
    int neighbours = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    budget = Math.min(512L << 20, Runtime.getRuntime().maxMemory() / HEAP_SHARE / neighbours);
    lake = new Lake(pipeline);
  }

  @Override
  public void processElement(StreamRecord<Fetched> element) {
    Fetched fetched = element.getValue();
    Target target = fetched.target();
    if (endedGenerations.contains(target.feed().generation())) {
      return;
    }
    if (fetched instanceof Fetched.Stuck stuck) {
      block(target, stuck.problem());
    } else if (fetched instanceof Fetched.Records records) {
      try {
        if (!writerFor(target).map(writer -> writer.add(records)).orElse(false)) {
          end(target);
        }
      } catch (RuntimeException e) {
        block(target, LakeFailures.problemOf(target.table(), e));
      }
    }
    if (writers.values().stream().mapToLong(TableWriter::bufferedBytes).sum() > budget) {
      flush(
          Collections.max(writers.values(), Comparator.comparingLong(TableWriter::bufferedBytes)));
    }
  }

  /** Empty if the lake table has already moved on to a later generation. */
  private Optional<TableWriter> writerFor(Target target) {
    TableWriter writer = writers.get(target.table());
    if (writer == null || !writer.target().isSameGeneration(target)) {
      var table = lake.load(target.table());
      if (!StoredOffsets.isOfGeneration(table, target.feed())) {
        return Optional.empty();
      }
      writer = new TableWriter(target, table);
      writers.put(target.table(), writer);
    }
    return Optional.of(writer);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    endInput();
  }

  @Override
  public void endInput() {
    for (TableWriter writer : List.copyOf(writers.values())) {
      flush(writer);
    }
  }

  private void flush(TableWriter writer) {
    Optional<Written.Batch> batch = Optional.empty();
    try {
      batch = writer.flush();
    } catch (IOException | RuntimeException e) {
      block(writer.target(), LakeFailures.problemOf(writer.target().table(), e));
    }
    batch.ifPresent(written -> output.collect(new StreamRecord<>(written)));
  }

  private void block(Target target, String problem) {
    end(target);
    output.collect(new StreamRecord<>(new Written.Blocked(target, problem)));
  }

  private void end(Target target) {
    endedGenerations.add(target.feed().generation());
    writers.remove(target.table());
  }

  @Override
  public void close() {
    if (lake != null) {
      lake.close();
    }
  }
}
