package io.lakehop.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.OptionalInt;

/** One process of Flink's command line. Its log goes to a file, as under {@code bin/flink}. */
public final class FlinkClient implements AutoCloseable {
  private final ChildProcess process;

  FlinkClient(ChildProcess process) {
    this.process = process;
  }

  /** Empty while it runs. */
  public OptionalInt exitCode() throws IOException {
    return process.exitCode(Duration.ZERO);
  }

  /** What it has printed so far, on both streams. */
  public String output() {
    try {
      return process.output();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same as {@code kill}. It is gone on return. */
  @Override
  public void close() {
    process.stop();
  }
}
