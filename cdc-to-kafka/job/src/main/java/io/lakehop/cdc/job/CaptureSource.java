package io.lakehop.cdc.job;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.flink.Jobs;
import io.lakehop.flink.StatelessSource;
import io.lakehop.flink.StatusMetrics;
import io.lakehop.model.config.Config;
import io.lakehop.model.state.Heartbeat;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Capture} on a Flink task's thread, a step at a time. */
final class CaptureSource extends StatelessSource<Void, StatelessSource.NoSplit> {
  private static final long serialVersionUID = 1L;

  private final Config config;
  private final long submittedAt = System.currentTimeMillis();

  CaptureSource(Config config, boolean untilCaughtUp) {
    super(untilCaughtUp);
    this.config = config;
  }

  @Override
  protected SplitEnumerator<NoSplit, Boolean> enumerator(SplitEnumeratorContext<NoSplit> context) {
    return new StatelessSource.Enumerator<>() {
      private final StatusMetrics problems =
          StatusMetrics.ofProblems(config, context.metricGroup());

      @Override
      public void close() {
        problems.close();
      }
    };
  }

  @Override
  protected SourceReader<Void, NoSplit> reader(SourceReaderContext context) {
    return new StatelessSource.Reader<>() {
      private final StatusMetrics meters =
          StatusMetrics.ofFigures(config, Heartbeat.Hop.CDC_TO_KAFKA, context.metricGroup());
      private @Nullable Capture capture;

      @Override
      public InputStatus pollNext(ReaderOutput<Void> output) throws InterruptedException {
        try {
          if (capture == null) {
            capture =
                new Capture(
                    config,
                    isBounded(),
                    Jobs.scratch(context.getConfiguration()),
                    Jobs.cache(context.getConfiguration()),
                    submittedAt);
          }
          return capture.step() ? InputStatus.MORE_AVAILABLE : InputStatus.END_OF_INPUT;
        } catch (RuntimeException | OutOfMemoryError e) {
          throw Jobs.failure(config, Heartbeat.Hop.CDC_TO_KAFKA, e);
        }
      }

      @Override
      public void close() {
        if (capture != null) {
          capture.close();
        }
        meters.close();
      }
    };
  }
}
