package io.lakehop.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;

/**
 * A user's own policy, steered by files in the pipeline's folder. It notes each call in {@code
 * calls}, waits while there is a {@code hold}, and fails while there is a {@code fail}.
 */
public final class GatedPolicy implements PartitionCommitPolicy {
  @Override
  public void commit(Context context) throws IOException, InterruptedException {
    long files;
    try (Stream<Path> all = Files.list(Path.of(context.partitionPath().getPath()))) {
      files = all.filter(file -> file.toString().endsWith(".parquet")).count();
    }
    Files.writeString(
        Path.of("calls"),
        context.tableName() + " " + context.partitionSpec() + " " + files + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    while (Files.exists(Path.of("hold"))) {
      Thread.sleep(50);
    }
    if (Files.exists(Path.of("fail"))) {
      throw new IOException("the scheduler is away");
    }
  }
}
