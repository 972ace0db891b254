package io.lakehop.peer.spark;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** Lands all of the clicks in Iceberg in one batch of Spark Structured Streaming. */
public final class SparkClicks {
  private SparkClicks() {}

  public static void main(String[] arguments)
      throws IOException, TimeoutException, StreamingQueryException {
    Task task = new Task();
    SparkSession spark = Sessions.of(task);
    StreamingQuery query =
        spark
            .readStream()
            .format("kafka")
            .options(task.kafka("kafka.", Task.CONSUMER))
            .option("subscribe", task.get("topic"))
            .option("startingOffsets", "earliest")
            .load()
            .selectExpr("split(CAST(value AS STRING), '\t') AS cells")
            .selectExpr(
                "CAST(cells[0] AS BIGINT) AS uid",
                "CAST(cells[1] AS INT) AS courseid",
                "CAST(cells[2] AS INT) AS deviceid",
                "timestamp_millis(CAST(cells[3] AS BIGINT)) AS ts")
            .writeStream()
            .format("iceberg")
            .option("checkpointLocation", Path.of("checkpoints").toUri().toString())
            .option("fanout-enabled", "true")
            .option("distribution-mode", "none")
            .trigger(Trigger.AvailableNow())
            .toTable("lake.%s.%s".formatted(task.get("database"), task.get("table")));
    task.started();
    query.awaitTermination();
    spark.stop();
  }
}
