package io.lakehop.sql.cut;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.Quietly;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the control topic to its end for a {@link CutFinder}. It connects at the first call. */
public final class ControlReader implements Supplier<ControlState>, AutoCloseable {
  private final Supplier<Config> withKafka;
  private final boolean outlastsOutages;
  private @Nullable ControlLog log;

  /**
   * Makes a reader.
   *
   * @param withKafka gives the config with its {@code kafka} section
   * @param outlastsOutages whether to give what was last read while Kafka is away
   */
  public ControlReader(Supplier<Config> withKafka, boolean outlastsOutages) {
    this.withKafka = withKafka;
    this.outlastsOutages = outlastsOutages;
  }

  @Override
  public ControlState get() {
    try {
      log = log == null ? ControlLog.read(new KafkaClients(withKafka.get())) : log.refresh();
      return log;
    } catch (LakehopException e) {
      if (log != null && outlastsOutages && e.fault() == LakehopException.Fault.OUTAGE) {
        return log;
      }
      throw refusal(e);
    }
  }

  /** Adds to a failure to use Kafka why the query needs it, and how to do without. */
  public static LakehopException refusal(LakehopException cause) {
    return LakehopException.outage(
        ProblemCode.KAFKA_AWAY,
        "The query needs Kafka to find a cut that its tables have in common. %s %s"
            .formatted(cause.getMessage(), CutFinder.WAY_OUT),
        cause);
  }

  @Override
  public void close() {
    Quietly.close(log);
  }
}
