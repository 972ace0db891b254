package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaConfigTest {
  @ParameterizedTest
  @ValueSource(strings = {"a:1", "SSL://b.example:9093", "[::1]:65500", "c:65535"})
  void takesABrokerOnAnyPort(String address) {
    assertThat(KafkaConfig.broker(" " + address)).isEqualTo(address);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a:", "a:0", "a:65536", "a b:9092"})
  void refusesAnAddressWithNoUsablePortOrHost(String address) {
    assertThatThrownBy(() -> KafkaConfig.broker(address)).hasMessageContaining("Write host:port");
  }
}
