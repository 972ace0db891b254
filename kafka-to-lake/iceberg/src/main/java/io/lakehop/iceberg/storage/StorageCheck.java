package io.lakehop.iceberg.storage;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import java.io.File;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Finds out within seconds whether a warehouse can be used. It changes nothing. */
public final class StorageCheck {
  private static final Map<String, String> IMPATIENT_HDFS =
      Map.of(
          "ipc.client.connect.max.retries", "1",
          "ipc.client.connect.max.retries.on.timeouts", "1",
          "ipc.client.connect.timeout", "5000",
          "ipc.client.rpc-timeout.ms", "10000",
          "dfs.client.failover.max.attempts", "4");
  private static final Map<String, String> IMPATIENT_S3 =
      Map.of(
          "s3.retry.num-retries",
          "1",
          "s3.retry.min-wait-ms",
          "100",
          "http-client.apache.socket-timeout-ms",
          "10000");

  private StorageCheck() {}

  /** Throws if the warehouse can't be used. Errors name the config key {@code setting}. */
  public static void check(
      String warehouse, String setting, Configuration hadoop, Map<String, String> s3) {
    if (warehouse.startsWith("file:")) {
      checkLocal(new File(new Path(warehouse).toUri().getPath()), setting);
      return;
    }
    Map<String, String> properties = new HashMap<>(s3);
    properties.putAll(IMPATIENT_S3);
    try (S3Access access = new S3Access(properties, hadoop)) {
      IMPATIENT_HDFS.forEach(access.hadoop()::set);
      try {
        checkRemote(new Path(warehouse), access.hadoop());
      } catch (LakehopException e) {
        throw e;
      } catch (SdkException e) {
        throw failure(
            "Can't list %s on S3 at %s: %s"
                .formatted(warehouse, access.endpoint(), adviceOnS3(e, setting)),
            e);
      } catch (IOException | RuntimeException e) {
        throw failure(
            "Can't use the warehouse %s (%s). %s"
                .formatted(warehouse, Causes.summary(e), advice(e, setting)),
            e);
      }
    }
  }

  private static LakehopException failure(String message, Exception cause) {
    boolean refused =
        lacksJars(cause)
            || cause instanceof AccessControlException
            || (cause instanceof S3Exception answer && answer.statusCode() < 500);
    return refused
        ? LakehopException.setup(message, cause)
        : LakehopException.outage(ProblemCode.LAKE_AWAY, message, cause);
  }

  private static boolean lacksJars(Exception failure) {
    return failure instanceof UnsupportedFileSystemException
        || Causes.root(failure) instanceof ClassNotFoundException;
  }

  private static void checkLocal(File warehouse, String setting) {
    File folder = warehouse;
    while (!folder.exists() && folder.getParentFile() != null) {
      folder = folder.getParentFile();
    }
    if (!folder.isDirectory() || !folder.canWrite()) {
      throw LakehopException.setup(
          "Can't write the warehouse: %s is not a writable folder. Mend that, or change %s."
              .formatted(folder, setting));
    }
  }

  private static void checkRemote(Path warehouse, Configuration hadoop) throws IOException {
    try (FileSystem files = FileSystem.newInstance(warehouse.toUri(), hadoop)) {
      Path folder = warehouse;
      while (!files.exists(folder) && files.getScheme().equals("hdfs") && !folder.isRoot()) {
        folder = folder.getParent();
      }
      if (files.getScheme().equals("hdfs")) {
        files.access(folder, FsAction.WRITE);
      }
    }
  }

  private static String advice(Exception failure, String setting) {
    if (lacksJars(failure)) {
      return "Add the jars of its file system to lake.jars, or mend " + setting + ".";
    }
    if (failure instanceof AccessControlException) {
      return "Have this user allowed to write there, or change " + setting + ".";
    }
    return "Check %s, and that its server is running. %s"
        .formatted(
            setting,
            Causes.has(failure, UnknownHostException.class)
                ? "An HDFS nameservice needs lake.hadoop-conf-dir."
                : "Its settings come from lake.hadoop-conf-dir and lake.hadoop.");
  }

  private static String adviceOnS3(SdkException failure, String setting) {
    if (failure instanceof NoSuchBucketException) {
      return "there is no such bucket. Create it, or mend " + setting + ".";
    }
    if (failure instanceof S3Exception refusal) {
      return "it answers %d %s. Check the keys and the region in lake.s3, and that they may list, read, write and delete there."
          .formatted(
              refusal.statusCode(),
              Objects.requireNonNullElse(refusal.awsErrorDetails().errorCode(), "with no code"));
    }
    return Causes.summary(failure)
        + ". Check lake.s3"
        + (Causes.root(failure) instanceof SSLException
            ? ", and whether its endpoint speaks http:// or https://."
            : ".");
  }
}
