package io.lakehop.iceberg.storage;

import io.lakehop.model.error.LakehopException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/**
 * The S3 client that all {@link S3BucketFileSystem}s of one Hadoop configuration share. Hadoop
 * builds a file system from strings alone, so a bucket finds this object by an id. It connects on
 * first use.
 */
public final class S3Access implements Closeable {
  private static final String ID = "lakehop.s3-access";
  private static final Map<String, S3Access> OPEN = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final Map<String, String> properties;
  private final Configuration hadoop;
  private @Nullable S3FileIO io;
  private @Nullable S3FileIOProperties parsed;

  public S3Access(Map<String, String> properties, Configuration base) {
    this.properties = properties;
    this.hadoop = new Configuration(base);
    hadoop.set(ID, id);
    for (String scheme : List.of("s3", "s3a", "s3n")) {
      hadoop.set("fs." + scheme + ".impl", S3BucketFileSystem.class.getName());
      hadoop.setBoolean("fs." + scheme + ".impl.disable.cache", true);
    }
    OPEN.put(id, this);
  }

  static S3Access of(Configuration hadoop) throws IOException {
    S3Access access = OPEN.get(hadoop.get(ID, ""));
    if (access == null) {
      throw new IOException("the job is stopping");
    }
    return access;
  }

  /** The Hadoop configuration that maps the s3, s3a and s3n schemes to this client. */
  public Configuration hadoop() {
    return hadoop;
  }

  String endpoint() {
    return properties.getOrDefault("s3.endpoint", "AWS");
  }

  synchronized S3FileIO io() {
    if (io == null) {
      S3FileIO fresh = new S3FileIO();
      fresh.initialize(properties);
      io = fresh;
    }
    return io;
  }

  /** Adds the user's encryption and access settings, as Iceberg does only for its own requests. */
  PutObjectRequest.Builder put() {
    return PutObjectRequest.builder()
        .serverSideEncryption(encryption())
        .ssekmsKeyId(parsed().sseKey())
        .acl(parsed().acl())
        .storageClass(parsed().writeStorageClass());
  }

  CopyObjectRequest.Builder copy() {
    return CopyObjectRequest.builder()
        .serverSideEncryption(encryption())
        .ssekmsKeyId(parsed().sseKey())
        .acl(parsed().acl())
        .storageClass(parsed().writeStorageClass());
  }

  private synchronized S3FileIOProperties parsed() {
    if (parsed == null) {
      parsed = new S3FileIOProperties(properties);
    }
    return parsed;
  }

  private @Nullable ServerSideEncryption encryption() {
    return switch (parsed().sseType().toLowerCase(Locale.ROOT)) {
      case S3FileIOProperties.SSE_TYPE_NONE -> null;
      case S3FileIOProperties.SSE_TYPE_S3 -> ServerSideEncryption.AES256;
      case S3FileIOProperties.SSE_TYPE_KMS -> ServerSideEncryption.AWS_KMS;
      case S3FileIOProperties.DSSE_TYPE_KMS -> ServerSideEncryption.AWS_KMS_DSSE;
      default ->
          throw LakehopException.usage(
              "The Hive target takes none, s3, kms or dsse-kms for s3.sse.type. Choose one of these in lake.s3.properties.");
    };
  }

  @Override
  public synchronized void close() {
    OPEN.remove(id);
    if (io != null) {
      io.close();
    }
  }
}
