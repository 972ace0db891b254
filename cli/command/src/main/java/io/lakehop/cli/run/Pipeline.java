package io.lakehop.cli.run;

import io.lakehop.cdc.job.CdcToKafka;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs on this machine the hops that a config has the sections for, and its derived tables, and
 * reports their progress.
 */
public final class Pipeline implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(200);

  private final Config config;
  private final ScratchFolder scratch;
  private final LocalFlink flink;
  private final ProgressReport progress;
  private final boolean derives;
  private volatile int heldUp;

  public Pipeline(Config config) throws IOException {
    this(config, config.lake() != null);
  }

  public Pipeline(Config config, boolean withDerived) throws IOException {
    this.config = config;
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
      run(capture(false), apply(false), stop);
      return;
    }
    AtomicBoolean ended = new AtomicBoolean();
    // Planning a query takes seconds, in which the hops would go unwatched.
    CompletableFuture<?> deriving =
        CompletableFuture.runAsync(
            () -> keepDeriving(ended::get), work -> new Thread(work, "derive").start());
    try {
      run(capture(false), apply(false), () -> stop.getAsBoolean() || deriving.isDone());
    } finally {
      ended.set(true);
      deriving.exceptionally(failure -> null).join();
    }
    deriving.join();
  }

  /** A {@code derive} that someone tries out beside us must not end the hops. */
  private void keepDeriving(BooleanSupplier stop) {
    while (!stop.getAsBoolean()) {
      try {
        derive(DerivedTables.Manner.FOLLOW, stop);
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

  private boolean derive(DerivedTables.Manner manner, BooleanSupplier stop) {
    Consumer<String> lines = System.err::println;
    try (DerivedTables deriver = new DerivedTables(config, flink, manner, lines)) {
      boolean finished = deriver.run(stop);
      heldUp = deriver.heldUp().size();
      return finished;
    }
  }

  /** Runs until all that exists now has come through. It returns false if it was stopped first. */
  public boolean catchUp(BooleanSupplier stop) {
    if (config.mysql() == null) {
      KafkaToLake.requireSomethingToApply(config, progress.hasCaptureRun());
    }
    // Hop 2 knows where to end only once hop 1 has, but need not wait for that to begin.
    if (config.mysql() != null && !run(capture(true), apply(false), stop)) {
      return false;
    }
    return (config.lake() == null || run(null, apply(true), stop))
        && (!derives || derive(DerivedTables.Manner.CATCH_UP, stop));
  }

  /** Prints what the run did, and says whether no table is blocked. */
  public boolean summarize() {
    return progress.summarize(heldUp);
  }

  private @Nullable LocalJob capture(boolean untilCaughtUp) {
    return config.mysql() == null ? null : flink.submit(new CdcToKafka(), config, untilCaughtUp);
  }

  private @Nullable LocalJob apply(boolean untilCaughtUp) {
    return config.lake() == null ? null : flink.submit(new KafkaToLake(), config, untilCaughtUp);
  }

  /** Waits until either job finishes, and then stops the other. */
  private boolean run(@Nullable LocalJob capture, @Nullable LocalJob apply, BooleanSupplier stop) {
    try {
      while (!stop.getAsBoolean()) {
        if ((capture != null && capture.hasFinished()) || (apply != null && apply.hasFinished())) {
          return true;
        }
        progress.tick();
        LockSupport.parkNanos(TICK.toNanos());
      }
      return false;
    } finally {
      if (capture != null) {
        capture.cancel();
      }
      if (apply != null) {
        apply.commitAndCancel();
      }
    }
  }

  @Override
  public void close() {
    flink.close();
    progress.close();
    scratch.close();
  }
}
