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
 * The SDK's usual sources of credentials, without the machine's metadata service. A container's is
 * asked only if the environment names it.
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

  /** Iceberg calls it by name. */
  public static OwnCredentials create() {
    return new OwnCredentials();
  }

  /** A source that was there may be away for a moment, so a running job tries again. */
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
