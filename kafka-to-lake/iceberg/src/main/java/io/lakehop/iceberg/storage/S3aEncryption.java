package io.lakehop.iceberg.storage;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.s3.S3FileIOProperties;

/**
 * Translates S3A's encryption settings to Iceberg's. A setting that Iceberg has no counterpart for
 * is refused, so that data is never written with less encryption than was asked for.
 */
final class S3aEncryption {
  private static final String OWN =
      "Set s3.sse.type, and s3.sse.key if it has one, in lake.s3.properties; `none` leaves it to the bucket's default.";

  private S3aEncryption() {}

  /** {@code bucketIsKnown} says that the per-bucket settings have already been applied. */
  static Map<String, String> of(Configuration hadoop, boolean bucketIsKnown) {
    if (!bucketIsKnown && !hadoop.getValByRegex("^fs\\.s3a\\.bucket\\..*encryption").isEmpty()) {
      throw LakehopException.usage(
          "Hadoop's settings encrypt single buckets, and the config does not say which the lake is in. "
              + OWN);
    }
    String algorithm =
        secret(hadoop, "fs.s3a.encryption.algorithm", "fs.s3a.server-side-encryption-algorithm")
            .toUpperCase(Locale.ROOT);
    String key = secret(hadoop, "fs.s3a.encryption.key", "fs.s3a.server-side-encryption.key");
    String type =
        switch (algorithm) {
          case "" -> S3FileIOProperties.SSE_TYPE_NONE;
          case "AES256", "SSE-S3" -> S3FileIOProperties.SSE_TYPE_S3;
          case "SSE-KMS" -> S3FileIOProperties.SSE_TYPE_KMS;
          case "DSSE-KMS" -> S3FileIOProperties.DSSE_TYPE_KMS;
          default ->
              throw LakehopException.usage(
                  "Hadoop's fs.s3a.encryption.algorithm is none of AES256, SSE-KMS and DSSE-KMS, which are those that Lakehop takes from it. "
                      + OWN);
        };
    if (algorithm.isEmpty()) {
      return Map.of();
    }
    if (!hadoop.getTrimmed("fs.s3a.encryption.context", "").isEmpty()) {
      throw LakehopException.usage("Lakehop can't send Hadoop's fs.s3a.encryption.context. " + OWN);
    }
    return key.isEmpty() || type.equals(S3FileIOProperties.SSE_TYPE_S3)
        ? Map.of(S3FileIOProperties.SSE_TYPE, type)
        : Map.of(S3FileIOProperties.SSE_TYPE, type, S3FileIOProperties.SSE_KEY, key);
  }

  /** Reads the first of these settings that is set, from credential providers too, as S3A does. */
  private static String secret(Configuration hadoop, String... names) {
    try {
      for (String name : names) {
        char[] value = hadoop.getPassword(name);
        if (value != null && !new String(value).isBlank()) {
          return new String(value).strip();
        }
      }
      return "";
    } catch (IOException e) {
      throw LakehopException.setup(
          "Can't read Hadoop's credential providers (%s), which may hold S3's encryption. %s"
              .formatted(Causes.summary(e), OWN),
          e);
    }
  }
}
