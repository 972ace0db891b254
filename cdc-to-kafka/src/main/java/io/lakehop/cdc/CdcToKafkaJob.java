package io.lakehop.cdc;

import io.lakehop.cdc.job.CdcToKafka;
import io.lakehop.flink.JobSubmission;
import io.lakehop.mysql.binlog.BinlogStream;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The main class of {@code cdc-to-kafka.jar}. */
public final class CdcToKafkaJob {
  /**
   * Held so that its level stays set. The binlog client would log each connection to the console.
   */
  private static final Logger BINLOG_CLIENT = Logger.getLogger(BinlogStream.class.getPackageName());

  private CdcToKafkaJob() {}

  public static void main(String[] arguments) throws Exception {
    BINLOG_CLIENT.setLevel(Level.WARNING);
    JobSubmission.run(new CdcToKafka(), arguments);
  }
}
