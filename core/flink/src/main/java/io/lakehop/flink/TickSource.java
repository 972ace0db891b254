package io.lakehop.flink;

import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;

/** Ticks 20 times a second for an operator that reads by itself. Needs a parallelism of 1. */
public final class TickSource extends StatelessSource<Boolean, StatelessSource.NoSplit> {
  private static final long serialVersionUID = 1L;
  private static final long PAUSE_MILLIS = 50;

  public TickSource() {
    super(false);
  }

  @Override
  protected SourceReader<Boolean, NoSplit> reader(SourceReaderContext context) {
    return new StatelessSource.Reader<>() {
      @Override
      public InputStatus pollNext(ReaderOutput<Boolean> output) throws InterruptedException {
        output.collect(true);
        Thread.sleep(PAUSE_MILLIS);
        return InputStatus.MORE_AVAILABLE;
      }

      @Override
      public void close() {}
    };
  }
}
