package io.lakehop.cdc.job;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.flink.Jobs;
import io.lakehop.flink.StatelessSource;
import io.lakehop.flink.StatusMetrics;
import io.lakehop.kafka.control.ServerRoster;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a server's {@link Capture} on a Flink task's thread, a step at a time. Flink restarts the
 * job of a lone server. One of {@code mysql.servers} starts again within its task, since Flink
 * would in the end give up all servers for it.
 */
final class CaptureSource extends StatelessSource<Void, StatelessSource.NoSplit> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(CaptureSource.class);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);
  private static final int TRIES_BEFORE_ENDING = 6;

  private final Config pipeline;
  private final Config server;
  private final long submittedAt = System.currentTimeMillis();

  CaptureSource(Config pipeline, Config server, boolean untilCaughtUp) {
    super(untilCaughtUp);
    this.pipeline = pipeline;
    this.server = server;
  }

  /** The first server's task has the metrics of all. */
  private boolean hasMetrics() {
    return Objects.equals(pipeline.servers().get(0).name(), server.requireMysql().name());
  }

  @Override
  protected SplitEnumerator<NoSplit, Boolean> enumerator(SplitEnumeratorContext<NoSplit> context) {
    return new StatelessSource.Enumerator<>() {
      private final @Nullable StatusMetrics problems =
          hasMetrics() ? StatusMetrics.ofProblems(pipeline, context.metricGroup()) : null;

      @Override
      public void close() {
        Quietly.close(problems);
      }
    };
  }

  @Override
  protected SourceReader<Void, NoSplit> reader(SourceReaderContext context) {
    return new CaptureReader(context);
  }

  private final class CaptureReader extends StatelessSource.Reader<Void, NoSplit> {
    private final SourceReaderContext context;
    private final @Nullable StatusMetrics meters;
    private final boolean isAlone = pipeline.serverNames().isEmpty();
    private @Nullable Capture capture;
    private long startsAt = System.nanoTime();
    private int failures;

    CaptureReader(SourceReaderContext context) {
      this.context = context;
      this.meters =
          hasMetrics()
              ? StatusMetrics.ofFigures(pipeline, Heartbeat.Hop.CDC_TO_KAFKA, context.metricGroup())
              : null;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Void> output) throws InterruptedException {
      if (System.nanoTime() - startsAt < 0) {
        Thread.sleep(50);
        return InputStatus.MORE_AVAILABLE;
      }
      try {
        if (capture != null && capture.mustStartAgain()) {
          capture.close();
          capture = null;
        }
        if (capture == null) {
          if (!isAlone) {
            ServerRoster.announce(pipeline);
          }
          capture =
              new Capture(
                  server,
                  isBounded(),
                  Jobs.scratch(context.getConfiguration()),
                  Jobs.cache(context.getConfiguration()),
                  submittedAt);
        }
        return capture.step() ? InputStatus.MORE_AVAILABLE : InputStatus.END_OF_INPUT;
      } catch (RuntimeException | OutOfMemoryError e) {
        RuntimeException failure = Jobs.failure(server, Heartbeat.Hop.CDC_TO_KAFKA, e);
        if (isAlone
            || e instanceof OutOfMemoryError
            || Thread.currentThread().isInterrupted()
            || Causes.has(e, Capture.Replaced.class)) {
          throw failure;
        }
        return startAgain(e, failure instanceof SuppressRestartsException);
      }
    }

    /** A bounded run gives the server up, and its status tells why. */
    private InputStatus startAgain(Throwable cause, boolean needsPerson) {
      LOG.warn("Server {} has failed", server.requireMysql().name(), cause);
      Quietly.close(capture);
      capture = null;
      failures =
          System.nanoTime() - startsAt > 4 * LONGEST_PAUSE.toNanos() && !isBounded()
              ? 1
              : failures + 1;
      Duration pause = Duration.ofMillis(250L << Math.min(failures, 10));
      startsAt =
          System.nanoTime()
              + (needsPerson ? LONGEST_PAUSE : Collections.min(List.of(pause, LONGEST_PAUSE)))
                  .toNanos();
      return isBounded() && (needsPerson || failures == TRIES_BEFORE_ENDING)
          ? InputStatus.END_OF_INPUT
          : InputStatus.MORE_AVAILABLE;
    }

    @Override
    public void close() {
      Quietly.close(capture, meters);
    }
  }
}
