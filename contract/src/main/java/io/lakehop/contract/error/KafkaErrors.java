package io.lakehop.contract.error;

import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;

/** Says what a Kafka error means for the user. */
public final class KafkaErrors {
  private KafkaErrors() {}

  public static LakehopException explain(Throwable failure, String brokers) {
    String detail = Causes.summary(failure);
    if (is(failure, AuthenticationException.class)) {
      return LakehopException.setup(
          "Kafka at %s refused the login (%s). Check the security settings in kafka.properties."
              .formatted(brokers, detail),
          failure);
    }
    if (is(failure, AuthorizationException.class)) {
      return LakehopException.setup(
          "Kafka at %s denied access (%s). Grant rights on the topics and the transactional id that start with the pipeline's name."
              .formatted(brokers, detail),
          failure);
    }
    if (is(failure, ProducerFencedException.class)
        || is(failure, InvalidProducerEpochException.class)) {
      return LakehopException.setup(
          "Kafka ended this job's transaction: another cdc-to-kafka with the same pipeline name took over, or the transaction timed out. Nothing is lost. Keep one copy running.",
          failure);
    }
    if (is(failure, ConfigException.class)) {
      return LakehopException.setup(
          "Kafka's client refuses the settings for %s (%s). Check kafka.bootstrap-servers and kafka.properties."
              .formatted(brokers, detail),
          failure);
    }
    return LakehopException.outage(
        "Can't reach Kafka at %s (%s). Check kafka.bootstrap-servers, and that the broker is running and advertises an address that this machine can reach."
            .formatted(brokers, detail),
        failure);
  }

  private static boolean is(Throwable failure, Class<? extends Throwable> type) {
    return Causes.find(failure, type).isPresent();
  }
}
