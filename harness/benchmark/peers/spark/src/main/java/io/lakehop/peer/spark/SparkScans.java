package io.lakehop.peer.spark;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;

/**
 * Scans changed snapshots of a table, each in turn with a clean one. The file {@code ratios} gets
 * how much longer they took, for all columns and for one.
 */
public final class SparkScans {
  private static final int WARM_UPS = 3;
  private static final int RUNS = 3;

  private SparkScans() {}

  public static void main(String[] arguments) throws IOException {
    Task task = new Task();
    SparkSession spark = Sessions.of(task);
    task.started();
    String[] changed = task.get("changed").split(",", -1);
    List<String> ratios = new ArrayList<>();
    for (String query : List.of("sum(hash(*))", "sum(amount)")) {
      for (int run = 0; run < WARM_UPS; run++) {
        nanos(spark, task, task.get("clean"), query);
        nanos(spark, task, changed[changed.length - 1], query);
      }
      double ofClean = 0;
      double ofChanged = 0;
      for (String snapshot : changed) {
        ofClean += median(spark, task, task.get("clean"), query);
        ofChanged += median(spark, task, snapshot, query);
      }
      System.out.println(
          query + " took " + ofClean / changed.length / 1e9 + " s on the clean table.");
      ratios.add(Double.toString(ofChanged / ofClean));
    }
    Files.write(Path.of("ratios"), ratios);
    spark.stop();
  }

  private static long median(SparkSession spark, Task task, String snapshot, String query) {
    return LongStream.range(0, RUNS)
        .map(run -> nanos(spark, task, snapshot, query))
        .sorted()
        .toArray()[RUNS / 2];
  }

  private static long nanos(SparkSession spark, Task task, String snapshot, String query) {
    long began = System.nanoTime();
    spark
        .sql(
            "SELECT %s FROM lake.%s.orders VERSION AS OF %s"
                .formatted(query, task.get("database"), snapshot))
        .collectAsList();
    return System.nanoTime() - began;
  }
}
