package io.lakehop.stack;

import java.nio.file.Path;
import java.util.List;

/**
 * A broker with ACLs, and a second listener that requires TLS and a SCRAM-SHA-256 login. Clients of
 * the plaintext listener are super users.
 */
public final class SecuredBroker {
  // A later line overrides an earlier one.
  private static final String SECURITY =
      """
      listeners=PLAINTEXT://%1$s:%2$s,CONTROLLER://%1$s:%3$s,SASL_SSL://%1$s:%4$s
      advertised.listeners=PLAINTEXT://%1$s:%2$s,SASL_SSL://%1$s:%4$s
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
      ssl.keystore.type=PKCS12
      ssl.keystore.location=%5$s
      ssl.keystore.password=%6$s
      sasl.enabled.mechanisms=SCRAM-SHA-256
      listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      super.users=User:ANONYMOUS
      """;

  private SecuredBroker() {}

  /** {@code keyStore} is in PKCS #12, with the broker's key and certificate. */
  public static KafkaBroker start(Path dir, Path keyStore, String password) {
    return KafkaBroker.start(
        dir,
        3,
        ports ->
            SECURITY.formatted(
                Ports.LOOPBACK,
                ports.get(0),
                ports.get(1),
                ports.get(2),
                keyStore.toAbsolutePath(),
                password),
        List.of());
  }

  /** The address of the listener that {@link #start} adds. */
  public static String bootstrapServers(KafkaBroker broker) {
    return broker.address(2);
  }
}
