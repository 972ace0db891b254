package io.lakehop.flink;

import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A source that stores nothing in checkpoints, because its job reads where to resume from the place
 * that it writes to. A restore is like a first start, so an old or lost checkpoint is harmless.
 */
public abstract class StatelessSource<T, S extends SourceSplit & Serializable>
    implements Source<T, S, Boolean> {
  private static final long serialVersionUID = 1L;

  private final boolean bounded;

  protected StatelessSource(boolean bounded) {
    this.bounded = bounded;
  }

  protected final boolean isBounded() {
    return bounded;
  }

  @Override
  public final Boundedness getBoundedness() {
    return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  protected abstract SourceReader<T, S> reader(SourceReaderContext context);

  protected SplitEnumerator<S, Boolean> enumerator(SplitEnumeratorContext<S> context) {
    return new Enumerator<>();
  }

  @Override
  public final SourceReader<T, S> createReader(SourceReaderContext context) {
    Jobs.enterJvm();
    return reader(context);
  }

  @Override
  public final SplitEnumerator<S, Boolean> createEnumerator(SplitEnumeratorContext<S> context) {
    Jobs.enterJvm();
    return enumerator(context);
  }

  @Override
  public final SplitEnumerator<S, Boolean> restoreEnumerator(
      SplitEnumeratorContext<S> context, Boolean nothing) {
    return createEnumerator(context);
  }

  @Override
  public final SimpleVersionedSerializer<S> getSplitSerializer() {
    return new JavaSerializer<>();
  }

  @Override
  public final SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new JavaSerializer<>();
  }

  /** The split type of a source without splits. */
  public record NoSplit(String splitId) implements SourceSplit, Serializable {}

  /** An enumerator that assigns no splits, unless a subclass does. */
  public static class Enumerator<S extends SourceSplit> implements SplitEnumerator<S, Boolean> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<S> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    /** Called as each checkpoint begins. */
    protected void checkpointBegins() {}

    @Override
    public final Boolean snapshotState(long checkpoint) {
      checkpointBegins();
      return true;
    }

    @Override
    public void close() {}
  }

  /** A reader that is always available, so {@code pollNext} must wait briefly when idle. */
  public abstract static class Reader<T, S extends SourceSplit> implements SourceReader<T, S> {
    @Override
    public void start() {}

    @Override
    public final List<S> snapshotState(long checkpoint) {
      return List.of();
    }

    @Override
    public final CompletableFuture<Void> isAvailable() {
      return CompletableFuture.allOf();
    }

    @Override
    public void addSplits(List<S> splits) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public abstract void close();
  }
}
