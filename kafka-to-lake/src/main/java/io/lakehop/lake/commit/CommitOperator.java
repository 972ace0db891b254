package io.lakehop.lake.commit;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.job.Jobs;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.consume.Reporter;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.write.Written;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Keeps a {@link TableOwner} for each of its tables. At a checkpoint, those with changes commit
 * side by side, so a finished checkpoint means that all before it is in the lake.
 */
public final class CommitOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Written, Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int THREADS = 4;
  private static final long MOST_WAITING_KEYS = 2_000_000;

  private final Config pipeline;
  private transient Lake lake;
  private transient Reporter reporter;
  private transient ExecutorService pool;
  private transient Map<String, TableOwner> byGeneration;
  private transient Path scratch;
  private transient long waitingKeys;

  public CommitOperator(Config pipeline) {
    this.pipeline = pipeline;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void open() {
    byGeneration = new HashMap<>();
    scratch =
        Jobs.scratch(getContainingTask().getEnvironment().getTaskManagerInfo().getConfiguration());
    pool = Executors.newFixedThreadPool(THREADS);
    reporter = new Reporter(new KafkaClients(pipeline));
    lake = new Lake(pipeline);
  }

  @Override
  public void processElement(StreamRecord<Written> element)
      throws IOException, InterruptedException {
    Written written = element.getValue();
    Target target = written.target();

    byGeneration
        .computeIfAbsent(
            target.feed().generation(),
            none -> new TableOwner(target, lake.load(target.table()), scratch))
        .accept(written);
    waitingKeys += written instanceof Written.Batch batch ? batch.keyCount() : 0;
    if (waitingKeys > MOST_WAITING_KEYS) {
      commitAll();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException, InterruptedException {
    commitAll();
  }

  @Override
  public void endInput() throws IOException, InterruptedException {
    commitAll();
  }

  private void commitAll() throws IOException, InterruptedException {
    List<Callable<Optional<LakeState>>> commits =
        byGeneration.values().stream()
            .filter(TableOwner::isDue)
            .<Callable<Optional<LakeState>>>map(owner -> owner::commit)
            .toList();
    try {
      for (Future<Optional<LakeState>> commit : pool.invokeAll(commits)) {
        Optional<LakeState> state = commit.get();
        if (state.isPresent()) {
          reporter.report(state.get());
          dropOtherGenerations(state.get());
        }
      }
      reporter.flush();
    } catch (ExecutionException | LakehopException e) {
      throw Jobs.failure(e);
    }
    waitingKeys = 0;
  }

  private void dropOtherGenerations(LakeState current) throws IOException {
    for (Iterator<TableOwner> owners = byGeneration.values().iterator(); owners.hasNext(); ) {
      TableOwner owner = owners.next();
      if (owner.target().table().equals(current.table())
          && !owner.target().feed().generation().equals(current.generation())) {
        owner.close();
        owners.remove();
      }
    }
  }

  @Override
  public void close() {
    if (lake == null) {
      return;
    }
    pool.shutdownNow();
    IOUtils.closeAllQuietly(byGeneration.values());
    IOUtils.closeAllQuietly(reporter, lake);
  }
}
