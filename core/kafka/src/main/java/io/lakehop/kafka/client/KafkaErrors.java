package io.lakehop.kafka.client;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** Turns a Kafka error into a message for the user, and tells outages from refusals. */
public final class KafkaErrors {
  private KafkaErrors() {}

  public static LakehopException explain(Throwable failure, String brokers) {
    String detail = Causes.summary(failure);
    if (Causes.has(failure, SslAuthenticationException.class)) {
      return LakehopException.setup(
          "TLS with Kafka at %s failed (%s). In kafka.properties, ssl.truststore.certificates or ssl.truststore.location must hold the authority of the brokers' certificates, and those must name the brokers' hosts."
              .formatted(brokers, detail),
          failure);
    }
    if (Causes.has(failure, AuthenticationException.class)) {
      return LakehopException.setup(
          "Kafka at %s refused the login (%s). Check sasl.mechanism, and the user and password in sasl.jaas.config, in kafka.properties."
              .formatted(brokers, detail),
          failure);
    }
    if (Causes.has(failure, AuthorizationException.class)) {
      return LakehopException.setup(
          "Kafka at %s denied access (%s). Grant the rights that `lakehop check` prints."
              .formatted(brokers, detail),
          failure);
    }
    if (Causes.has(failure, ProducerFencedException.class)
        || Causes.has(failure, InvalidProducerEpochException.class)) {
      return LakehopException.outage(
          ProblemCode.KAFKA_AWAY,
          "Kafka ended this job's transaction: it timed out, or another cdc-to-kafka with the same pipeline name has started. Nothing is lost.",
          failure);
    }
    if (Causes.has(failure, ConfigException.class)) {
      return LakehopException.setup(
          "Kafka's client refuses the settings for %s (%s). Check kafka.bootstrap-servers and kafka.properties."
              .formatted(brokers, detail),
          failure);
    }
    return LakehopException.outage(
        ProblemCode.KAFKA_AWAY,
        "Can't reach Kafka at %s (%s). Check kafka.bootstrap-servers, that the broker is running and advertises an address that this machine can reach, and that security.protocol in kafka.properties is its listener's."
            .formatted(brokers, detail),
        failure);
  }

  /** The problem that blocks one table, if the failure is a denial of only its topic. */
  public static Optional<Problem> ofTopic(Throwable failure) {
    return Causes.find(failure, TopicAuthorizationException.class)
        .map(
            denial ->
                new Problem(
                    ProblemCode.NO_GRANT,
                    "Kafka denied access to its topic. Grant the rights that `lakehop check` prints; it then goes on by itself."));
  }
}
