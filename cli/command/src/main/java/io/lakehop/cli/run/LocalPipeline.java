package io.lakehop.cli.run;

import io.lakehop.cdc.job.CdcToKafka;
import io.lakehop.flink.Hop;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.flink.local.LocalJob;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.sql.derive.DerivedTables;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a config's hops and derived tables on an embedded Flink, and prints their progress. */
public final class LocalPipeline implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(400);
  private static final Duration POLL = Duration.ofMillis(20);

  /** A hop 1 that catches up within this time spares hop 2 one of its two starts. */
  private static final Duration HEAD_START = Duration.ofSeconds(8);

  private final Config config;
  private final ScratchFolder scratch;
  private final LocalFlink flink;
  private final ProgressReport progress;
  private final boolean derives;
  private final Runnable onSubmit;
  private volatile int derivedBehind;

  public LocalPipeline(Config config) throws IOException {
    this(config, config.lake() != null, () -> {});
  }

  /** {@code onSubmit} runs each time that the job of a hop has been submitted. */
  public LocalPipeline(Config config, boolean withDerived, Runnable onSubmit) throws IOException {
    this.config = config;
    this.onSubmit = onSubmit;
    this.derives = withDerived && !config.derived().isEmpty();
    if (withDerived && !derives) {
      DerivedTables.retireOthers(config);
    }
    this.scratch = ScratchFolder.create(config);
    this.flink = new LocalFlink(config, scratch.folder());
    this.progress = new ProgressReport(config);
  }

  /** Runs until told to stop. */
  public void follow(BooleanSupplier stop) {
    if (!derives) {
      run(startHopOne(false), startHopTwo(false), stop);
      return;
    }
    AtomicBoolean ended = new AtomicBoolean();
    // In a thread of its own, since no one would watch the hops while a query is being planned.
    CompletableFuture<?> deriving =
        CompletableFuture.runAsync(
            () -> keepDeriving(ended::get), work -> new Thread(work, "derive").start());
    try {
      run(startHopOne(false), startHopTwo(false), () -> stop.getAsBoolean() || deriving.isDone());
    } finally {
      ended.set(true);
      deriving.exceptionally(failure -> null).join();
    }
    deriving.join();
  }

  /** Runs the derived tables. If another {@code derive} fences them, the hops keep running. */
  private void keepDeriving(BooleanSupplier stop) {
    while (!stop.getAsBoolean()) {
      try {
        derive(DerivedTables.RunMode.FOLLOW, stop);
      } catch (LakehopException e) {
        if (e.fault() == LakehopException.Fault.USAGE) {
          throw e;
        }
        System.err.println(
            e.getMessage()
                + " The hops go on, and so will the derived tables once no other derive is running.");
        awaitNoOtherDerive(stop);
      }
    }
  }

  private void awaitNoOtherDerive(BooleanSupplier stop) {
    Instant since = Instant.now();
    try (ControlLog log = new ControlLog(new KafkaClients(config))) {
      while (!stop.getAsBoolean()
          && config.derived().stream()
              .flatMap(each -> log.heardAt(each.table()).stream())
              .reduce(since, BinaryOperator.maxBy(Instant::compareTo))
              .plus(HeartbeatSender.SILENCE)
              .isAfter(Instant.now())) {
        log.follow();
        LockSupport.parkNanos(TICK.toNanos());
      }
    }
  }

  private boolean derive(DerivedTables.RunMode runMode, BooleanSupplier stop) {
    Consumer<String> lines = System.err::println;
    try (DerivedTables deriver = new DerivedTables(config, flink, runMode, lines)) {
      boolean finished = deriver.run(stop);
      derivedBehind = deriver.heldUp().size();
      return finished;
    }
  }

  /** Runs until all current source data is in the lake. Returns false if stopped before that. */
  public boolean catchUp(BooleanSupplier stop) {
    if (!config.readsMySql()) {
      KafkaToLake.requireSomethingToApply(config, progress.hasHopOneRun());
    }
    // Hop 2's end offsets are known only once hop 1 has ended, so it runs unbounded until then.
    LocalJob hopOne = startHopOne(true);
    if (hopOne != null) {
      long deadline = System.nanoTime() + HEAD_START.toNanos();
      boolean isAlone =
          await(hopOne, null, () -> stop.getAsBoolean() || System.nanoTime() - deadline > 0)
              || stop.getAsBoolean();
      if (!run(hopOne, isAlone ? null : startHopTwo(false), stop)) {
        return false;
      }
    }
    return (config.lake() == null || run(null, startHopTwo(true), stop))
        && (!derives || derive(DerivedTables.RunMode.CATCH_UP, stop));
  }

  /** Prints what the run did, and says whether no table is blocked. */
  public boolean summarize() {
    return progress.summarize(derivedBehind);
  }

  private @Nullable LocalJob startHopOne(boolean untilCaughtUp) {
    return !config.readsMySql() ? null : submit(new CdcToKafka(), untilCaughtUp);
  }

  private @Nullable LocalJob startHopTwo(boolean untilCaughtUp) {
    return config.lake() == null ? null : submit(new KafkaToLake(), untilCaughtUp);
  }

  private LocalJob submit(Hop hop, boolean untilCaughtUp) {
    LocalJob job = flink.submit(hop, config, untilCaughtUp);
    onSubmit.run();
    return job;
  }

  /** Waits until either job finishes, and then stops the other. */
  private boolean run(@Nullable LocalJob hopOne, @Nullable LocalJob hopTwo, BooleanSupplier stop) {
    try {
      return await(hopOne, hopTwo, stop);
    } finally {
      if (hopOne != null) {
        hopOne.cancel();
      }
      if (hopTwo != null) {
        hopTwo.commitAndCancel();
      }
    }
  }

  /** Returns whether either job has finished before it was told to stop. */
  private boolean await(
      @Nullable LocalJob hopOne, @Nullable LocalJob hopTwo, BooleanSupplier stop) {
    List<LocalJob> jobs = Stream.of(hopOne, hopTwo).filter(Objects::nonNull).toList();
    for (long tickAt = System.nanoTime();
        !stop.getAsBoolean();
        LockSupport.parkNanos(POLL.toNanos())) {
      if (System.nanoTime() - tickAt >= 0 || jobs.stream().anyMatch(LocalJob::hasEnded)) {
        if (jobs.stream().anyMatch(LocalJob::hasFinished)) {
          return true;
        }
        progress.tick();
        tickAt = System.nanoTime() + TICK.toNanos();
      }
    }
    return false;
  }

  @Override
  public void close() {
    flink.close();
    progress.close();
    scratch.close();
  }
}
