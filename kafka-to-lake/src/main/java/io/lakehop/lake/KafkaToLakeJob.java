package io.lakehop.lake;

import io.lakehop.flink.JobSubmission;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.sql.derive.DeriveJob;
import java.util.Arrays;

/**
 * The main class of {@code kafka-to-lake.jar}. It submits hop 2, or with {@code derive} the derived
 * tables.
 */
public final class KafkaToLakeJob {
  private KafkaToLakeJob() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0 && arguments[0].equals(DeriveJob.COMMAND)) {
      JobSubmission.run(
          "kafka-to-lake.jar derive",
          DeriveJob::run,
          Arrays.copyOfRange(arguments, 1, arguments.length));
    } else {
      JobSubmission.run(new KafkaToLake(), arguments);
    }
  }
}
