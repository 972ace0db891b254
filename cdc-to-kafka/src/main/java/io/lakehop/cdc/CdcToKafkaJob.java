package io.lakehop.cdc;

import io.lakehop.contract.config.Config;
import io.lakehop.job.Jobs;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Hop 1 as a Flink job. Flink places it and restarts it.
 *
 * <p>It is one task, because one binlog and one Kafka transaction put every row through one place.
 * Tables are read in parallel on threads within it. It needs no checkpoint, since Kafka holds its
 * state.
 */
public final class CdcToKafkaJob {
  private CdcToKafkaJob() {}

  public static Configuration options(Config config) {
    return Jobs.options(config, "cdc-to-kafka", Map.of());
  }

  /** Adds the job to an environment that was made with {@link #options}. */
  public static void addTo(StreamExecutionEnvironment job, Config config, boolean untilCaughtUp) {
    job.fromSource(
            new CaptureSource(config, untilCaughtUp),
            WatermarkStrategy.noWatermarks(),
            "MySQL to Kafka",
            Types.VOID)
        .uid("capture")
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .uid("end")
        .setParallelism(1);
  }
}
