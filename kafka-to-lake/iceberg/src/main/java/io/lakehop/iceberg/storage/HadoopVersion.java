package io.lakehop.iceberg.storage;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A Hadoop on a cluster's class path takes the place of ours, and may be older. */
final class HadoopVersion {
  private HadoopVersion() {}

  /** It goes by a method that parquet calls, since vendors add such to older versions. */
  static void check() {
    try {
      FileSystem.class.getMethod("openFile", Path.class);
    } catch (NoSuchMethodException e) {
      throw LakehopException.setup(
          "Flink has Hadoop %s on its class path, and Lakehop needs 3.3 or later. Start Flink with the client jars of such a version in HADOOP_CLASSPATH, or with no Hadoop there or in lib, so that Lakehop's own is used."
              .formatted(version()));
    }
  }

  /** Hadoop 2's own way to tell would find the file in our jar. */
  private static String version() {
    Properties build = new Properties();
    try (InputStream in = FileSystem.class.getResourceAsStream("/common-version-info.properties")) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException e) {
      // The refusal is of use without the number.
    }
    return build.getProperty("version", "of an old version");
  }
}
