package io.lakehop.acceptance;

import io.lakehop.stack.ModuleServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * The addresses of the shared S3 and HDFS. They are chosen before {@link Servers} starts either,
 * because the metastore and Spark may start earlier and must know them.
 */
final class Storage {
  static final S3 S3 = new S3(ModuleServer.choosePort());
  static final Hdfs HDFS = new Hdfs(ModuleServer.choosePort());

  private Storage() {}

  /**
   * A folder for a class path, which tells Hadoop of the shared S3 and HDFS. The default file
   * system stays local.
   */
  static Path clientConfDir() {
    Path folder = Servers.folder("storage-conf");
    Map<String, String> properties = new HashMap<>(S3.hadoopProperties());
    properties.putAll(HDFS.hadoopProperties());
    writeSite(folder.resolve("core-site.xml"), properties);
    return folder;
  }

  /** Writes a Hadoop settings file unless it exists, since another process may be reading it. */
  static synchronized void writeSite(Path file, Map<String, String> properties) {
    if (Files.exists(file)) {
      return;
    }
    Configuration conf = new Configuration(false);
    properties.forEach(conf::set);
    try (OutputStream out = Files.newOutputStream(file)) {
      conf.writeXml(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
