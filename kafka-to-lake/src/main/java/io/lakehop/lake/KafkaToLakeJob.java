package io.lakehop.lake;

import io.lakehop.contract.config.Config;
import io.lakehop.job.Jobs;
import io.lakehop.job.MessageType;
import io.lakehop.lake.commit.CommitOperator;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.TopicSource;
import io.lakehop.lake.write.WriteOperator;
import io.lakehop.lake.write.Written;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Hop 2 as a Flink job. Its graph is fixed, and tables arrive as data.
 *
 * <p>Checkpoints only set the pace: at each, the writers close their files and the owners commit.
 * They hold nothing, since each table holds its own offsets.
 */
public final class KafkaToLakeJob {
  private KafkaToLakeJob() {}

  public static Configuration options(Config config) {
    return Jobs.options(
        config,
        "kafka-to-lake",
        Map.of(
            "execution.checkpointing.interval",
            config.requireLake().pace().toMillis() + " ms",
            // A checkpoint waits for the commits, and one that gave up would only start them over.
            "execution.checkpointing.timeout",
            "7 d",
            "execution.checkpointing.mode",
            "EXACTLY_ONCE",
            "execution.checkpointing.unaligned.enabled",
            "false",
            "jobmanager.execution.failover-strategy",
            "full"));
  }

  /** Adds the job to an environment that was made with {@link #options}. */
  public static void addTo(StreamExecutionEnvironment job, Config config, boolean untilCaughtUp) {
    job.fromSource(
            new TopicSource(config, untilCaughtUp),
            WatermarkStrategy.noWatermarks(),
            "Kafka",
            new MessageType<>(Fetched.class))
        .uid("consume")
        .transform("Write data files", new MessageType<>(Written.class), new WriteOperator(config))
        .uid("write")
        .keyBy(written -> written.target().table().toString(), Types.STRING)
        .transform("Resolve deletes and commit", Types.VOID, new CommitOperator(config))
        .uid("commit")
        .sinkTo(new DiscardingSink<>())
        .uid("end");
  }
}
