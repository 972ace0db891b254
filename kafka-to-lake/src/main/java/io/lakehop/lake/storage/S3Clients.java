package io.lakehop.lake.storage;

import io.lakehop.contract.error.LakehopException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.aws.AwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Makes Iceberg's S3 clients so that they ask no cloud metadata service, unless {@code
 * instance-role} says to. The SDK would ask it for a region and for credentials that it finds
 * nowhere else.
 *
 * <p>The defaults are filled in here, since only here is it known what a REST catalog has sent.
 */
public final class S3Clients implements S3FileIOAwsClientFactory {
  private static final long serialVersionUID = 1L;
  private static final String REGION = "client.region";
  private static final List<String> SOURCES_OF_CREDENTIALS =
      List.of(
          "s3.secret-access-key",
          "client.credentials-provider",
          "client.refresh-credentials-endpoint");

  private AwsClientFactory stock = AwsClientFactories.defaultFactory();

  /**
   * The SDK's own sources, without the last. A container's is asked only if the environment names
   * it.
   */
  public static final class OwnCredentials {
    private OwnCredentials() {}

    /** Iceberg calls it by name. */
    public static AwsCredentialsProvider create() {
      AwsCredentialsProvider chain =
          AwsCredentialsProviderChain.of(
              SystemPropertyCredentialsProvider.create(),
              EnvironmentVariableCredentialsProvider.create(),
              WebIdentityTokenFileCredentialsProvider.create(),
              ProfileCredentialsProvider.create(),
              ContainerCredentialsProvider.builder().build());
      return () -> {
        try {
          return chain.resolveCredentials();
        } catch (SdkClientException e) {
          LoggerFactory.getLogger(S3Clients.class).info("No credentials for S3", e);
          throw LakehopException.setup(
              "There are no credentials for S3. Set access-key-id and secret-access-key in lake.s3, or AWS's environment variables, or `instance-role: true` there for this machine's own role.");
        }
      };
    }
  }

  @Override
  public void initialize(Map<String, String> given) {
    stock = AwsClientFactories.from(withDefaults(given));
  }

  static Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    boolean hasEndpoint = given.containsKey("s3.endpoint");
    if (hasEndpoint) {
      properties.putIfAbsent("s3.path-style-access", "true");
    }
    if (Boolean.parseBoolean(given.get("s3.instance-role"))) {
      return properties;
    }
    if (SOURCES_OF_CREDENTIALS.stream().allMatch(key -> given.getOrDefault(key, "").isEmpty())) {
      properties.put("client.credentials-provider", OwnCredentials.class.getName());
    }
    if (!given.containsKey(REGION)) {
      Optional<String> region = ownRegion();
      properties.put(REGION, region.orElse("us-east-1"));
      properties.putIfAbsent(
          "s3.cross-region-access-enabled", Boolean.toString(region.isEmpty() && !hasEndpoint));
    }
    return properties;
  }

  private static Optional<String> ownRegion() {
    try {
      return Optional.of(
          new AwsRegionProviderChain(
                  new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
              .getRegion()
              .id());
    } catch (SdkClientException none) {
      return Optional.ofNullable(System.getenv("AWS_DEFAULT_REGION"));
    }
  }

  @Override
  public S3Client s3() {
    return stock.s3();
  }

  @Override
  public S3AsyncClient s3Async() {
    return stock.s3Async();
  }
}
