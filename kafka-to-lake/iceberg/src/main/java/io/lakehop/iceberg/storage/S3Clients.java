package io.lakehop.iceberg.storage;

import io.lakehop.model.process.ClassLoaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.aws.AwsClientFactory;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Makes Iceberg's S3 clients so that they contact no cloud metadata service unless {@code
 * instance-role} is set. By default the SDK asks it for a missing region or credentials.
 *
 * <p>The defaults are filled in here, since only here are a REST catalog's properties known.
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

  @Override
  public void initialize(Map<String, String> given) {
    stock = AwsClientFactories.from(withDefaults(given));
  }

  private static Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    if (ClassLoaders.isPerJob()) {
      // The reaper thread ends only when every client is closed, which Iceberg's catalogs omit.
      properties.putIfAbsent(
          HttpClientProperties.APACHE_USE_IDLE_CONNECTION_REAPER_ENABLED, "false");
    }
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
