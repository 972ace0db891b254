package io.lakehop.lake.consume;

import io.lakehop.flink.Jobs;
import io.lakehop.flink.StatelessSource;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Heartbeat;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/**
 * Reads the tables' topics, from the offsets that the lake tables have stored.
 *
 * <p>Flink's own Kafka source can't rewind or stop one topic while the others run, which a rebuilt
 * or a blocked table needs.
 */
public final class TopicSource extends StatelessSource<Fetched, Assignment> {
  private static final long serialVersionUID = 1L;

  private final Config config;
  private final long submittedAt;

  public TopicSource(Config config, boolean untilCaughtUp, long submittedAt) {
    super(untilCaughtUp);
    this.submittedAt = submittedAt;
    this.config = config;
  }

  @Override
  protected SplitEnumerator<Assignment, Boolean> enumerator(
      SplitEnumeratorContext<Assignment> context) {
    try {
      return new PartitionAssigner(config, context, isBounded(), submittedAt);
    } catch (LakehopException e) {
      throw Jobs.failure(config, Heartbeat.Hop.KAFKA_TO_LAKE, e);
    }
  }

  @Override
  protected SourceReader<Fetched, Assignment> reader(SourceReaderContext context) {
    return new TopicReader(config, isBounded(), context);
  }
}
