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
 * Where the shared S3 and HDFS listen once {@link Servers} has started them. The metastore and
 * Spark learn it when they start, which may be earlier.
 */
final class Storage {
  static final S3 S3 = new S3(ModuleServer.choosePort());
  static final Hdfs HDFS = new Hdfs(ModuleServer.choosePort());

  private Storage() {}

  /** On a class path, this folder tells Hadoop of both. The default file system stays local. */
  static Path clientConfDir() {
    Path folder = Servers.folder("storage-conf");
    Map<String, String> properties = new HashMap<>(S3.hadoopProperties());
    properties.putAll(HDFS.hadoopProperties());
    writeSite(folder.resolve("core-site.xml"), properties);
    return folder;
  }

  /** Writes a Hadoop settings file once: another process may be reading it afterwards. */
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
