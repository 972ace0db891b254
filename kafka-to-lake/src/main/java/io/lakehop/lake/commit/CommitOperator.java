package io.lakehop.lake.commit;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.TableName;
import io.lakehop.job.Jobs;
import io.lakehop.lake.consume.Reporter;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.publish.HiveTables;
import io.lakehop.lake.write.Written;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Keeps a {@link TableOwner} for each of its tables. At a checkpoint, those with changes commit
 * side by side, so a finished checkpoint means that all before it is in an Iceberg table or a
 * ledger. Hive tables are published on threads of their own, which only the end of the input waits
 * for.
 */
public final class CommitOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Written, Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int THREADS = 4;
  private static final int PUBLISHERS = 2;
  private static final long MOST_WAITING_KEYS = 2_000_000;

  private final Config pipeline;
  private final long submittedAt = System.currentTimeMillis();

  private transient Reporter reporter;
  private transient Sampler sampler;

  private transient ExecutorService pool;
  private transient ExecutorService publishers;
  private transient Map<Target.Id, TableOwner> owners;
  private transient Map<TableName, Object> publishing;
  private transient Surroundings surroundings;
  private transient long waitingKeys;

  public CommitOperator(Config pipeline) {
    this.pipeline = pipeline;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void open() {
    owners = new HashMap<>();
    publishing = new HashMap<>();

    pool = Executors.newFixedThreadPool(THREADS);
    publishers = Executors.newFixedThreadPool(PUBLISHERS);
    reporter = new Reporter(new KafkaClients(pipeline));
    sampler = new Sampler(new KafkaClients(pipeline));

    surroundings = Surroundings.open(pipeline, getContainingTask(), submittedAt);
  }

  @Override
  public void processElement(StreamRecord<Written> element)
      throws IOException, InterruptedException {
    Written written = element.getValue();
    TableOwner owner = ownerOf(written.target());
    owner.accept(written);
    if (written instanceof Written.Batch batch) {
      waitingKeys += batch.rows().keyCount() + batch.deadLetters().keyCount();
    } else if (written instanceof Written.Opened) {
      owner.news().ifPresent(reporter::report);
    }
    if (waitingKeys > MOST_WAITING_KEYS) {
      step(() -> {});
    }
  }

  /** An owner that finds the table laid out for itself ends the table's other owners. */
  private TableOwner ownerOf(Target target) {
    TableOwner owner = owners.get(target.id());
    if (owner == null) {
      owner =
          new TableOwner(
              surroundings,
              target,
              publishing.computeIfAbsent(target.table(), none -> new Object()));
      if (!owner.isOver()) {
        owners.values().stream()
            .filter(other -> other.target().isSameTable(target))
            .forEach(TableOwner::end);
      }
      owners.put(target.id(), owner);
    }
    return owner;
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException, InterruptedException {
    step(
        () -> {
          sampler.sample(hiveTables(), HiveTables::target, HiveTables::add);
          hiveTables().forEach(tables -> tables.publishSoon(publishers));
        });
  }

  @Override
  public void endInput() throws IOException, InterruptedException {
    step(
        () ->
            hiveTables().stream()
                .map(tables -> tables.publishAll(publishers))
                .toList()
                .forEach(CompletableFuture::join));
    step(
        () ->
            owners.values().stream()
                .flatMap(owner -> owner.keepers().stream())
                .map(keeper -> CompletableFuture.runAsync(keeper::finish, surroundings.upkeep()))
                .toList()
                .forEach(CompletableFuture::join));
  }

  private List<HiveTables> hiveTables() {
    return owners.values().stream().flatMap(owner -> owner.hive().stream()).toList();
  }

  private void step(Runnable afterCommits) throws IOException, InterruptedException {
    try {
      commitAll();
      afterCommits.run();
      owners.values().forEach(TableOwner::checkAlarm);
      owners.values().forEach(owner -> owner.news().ifPresent(reporter::report));
      reporter.flush();
    } catch (ExecutionException | CompletionException | LakehopException e) {
      throw Jobs.failure(e);
    }
  }

  private void commitAll() throws IOException, InterruptedException, ExecutionException {
    sampler.sample(
        owners.values().stream().filter(TableOwner::awaitsLoad).toList(),
        TableOwner::target,
        TableOwner::add);
    sampler.sample(
        owners.values().stream().filter(TableOwner::mayBeFarBehind).toList(),
        TableOwner::target,
        (owner, sample) -> owner.checkTombstones(sampler, sample));
    List<TableOwner> due = owners.values().stream().filter(TableOwner::hasWork).toList();
    Predicate<Feed> isSameTopic =
        sampler.sameTopics(
            due.stream().map(owner -> owner.target().feed().topic()).collect(Collectors.toSet()));
    List<Callable<Void>> commits = new ArrayList<>();
    for (TableOwner owner : due) {
      if (isSameTopic.test(owner.target().feed())) {
        commits.add(
            () -> {
              owner.commit();
              return null;
            });
      } else {
        owner.refuse(owner.target().lostTopic());
      }
    }
    for (Future<Void> commit : pool.invokeAll(commits)) {
      commit.get();
    }
    for (TableOwner owner : List.copyOf(owners.values())) {
      if (owner.isOver()) {
        owners.remove(owner.target().id());
        owner.close();
      }
    }
    waitingKeys = 0;
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (surroundings == null) {
      return;
    }
    pool.shutdownNow();
    publishers.shutdownNow();
    surroundings.close(owners.values());
    IOUtils.closeAllQuietly(reporter, sampler);
    // The next job may start in this process at once.
    publishers.awaitTermination(10, TimeUnit.SECONDS);
  }
}
