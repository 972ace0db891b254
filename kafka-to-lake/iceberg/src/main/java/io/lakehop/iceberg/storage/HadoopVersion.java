package io.lakehop.iceberg.storage;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Refuses a Hadoop that is too old. One on the cluster's class path overrides Lakehop's own. */
final class HadoopVersion {
  private HadoopVersion() {}

  /** Checks for a method that parquet calls, and not the version, since vendors backport it. */
  static void check() {
    try {
      FileSystem.class.getMethod("openFile", Path.class);
    } catch (NoSuchMethodException e) {
      throw LakehopException.setup(
          "Flink has Hadoop %s on its class path, and Lakehop needs 3.3 or later. Start Flink with the client jars of such a version in HADOOP_CLASSPATH, or with no Hadoop there or in lib, so that Lakehop's own is used."
              .formatted(version()));
    }
  }

  /** Reads the file itself, since Hadoop 2's VersionInfo would find the copy in Lakehop's jar. */
  private static String version() {
    Properties build = new Properties();
    try (InputStream in = FileSystem.class.getResourceAsStream("/common-version-info.properties")) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException e) {
      // The error is useful even without the version.
    }
    return build.getProperty("version", "of an old version");
  }
}
