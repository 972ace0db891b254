package io.lakehop.iceberg.storage;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * The AWS SDK's default credential chain, without the instance metadata service. The container
 * endpoint is asked only if the environment names it.
 */
public final class OwnCredentials implements AwsCredentialsProvider {

  private final AwsCredentialsProvider chain =
      AwsCredentialsProviderChain.of(
          SystemPropertyCredentialsProvider.create(),
          EnvironmentVariableCredentialsProvider.create(),
          WebIdentityTokenFileCredentialsProvider.create(),
          ProfileCredentialsProvider.create(),
          ContainerCredentialsProvider.builder().build());

  private OwnCredentials() {}

  /** Iceberg calls this method by reflection. */
  public static OwnCredentials create() {
    return new OwnCredentials();
  }

  /** Fails as an outage, so that the job retries: a credential source may be down for a moment. */
  @Override
  public AwsCredentials resolveCredentials() {
    try {
      return chain.resolveCredentials();
    } catch (SdkClientException e) {
      throw LakehopException.outage(
          ProblemCode.LAKE_AWAY,
          "There are no credentials for S3. Set access-key-id and secret-access-key in lake.s3, or AWS's environment variables, or `instance-role: true` there for this machine's own role.",
          e);
    }
  }
}
