package io.lakehop.acceptance;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * A broker's create policy like a managed service's: records of up to 8 MiB, and few other
 * settings. It leaves the topics of the pipeline {@code erased} alone, and refuses those of {@code
 * unwelcome}.
 */
public final class ServicePolicy implements CreateTopicPolicy {
  private static final Set<String> ALLOWED =
      Set.of("cleanup.policy", "max.message.bytes", "retention.ms", "retention.bytes");

  @Override
  public void validate(RequestMetadata request) {
    if (request.topic().startsWith("unwelcome.")) {
      throw new PolicyViolationException("Ask the platform team");
    }
    if (request.topic().startsWith("erased.") || request.topic().startsWith("__")) {
      return;
    }
    if (!ALLOWED.containsAll(request.configs().keySet())
        || Long.parseLong(request.configs().getOrDefault("max.message.bytes", "0")) > 8 << 20) {
      throw new PolicyViolationException("The service does not allow these settings");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
