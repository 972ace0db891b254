package io.lakehop.iceberg.storage;

import io.lakehop.model.config.HadoopConfig;
import io.lakehop.model.error.LakehopException;
import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.function.Supplier;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.hadoop.conf.Configuration;

/** Makes the configuration for Hadoop's and Hive's clients, and logs in if they need that. */
public final class HadoopSettings {
  private HadoopSettings() {}

  /** {@code processOptions} gives the options of the cluster's process, which may name a keytab. */
  public static Configuration of(
      HadoopConfig config, Supplier<Map<String, String>> processOptions) {
    HadoopVersion.check();
    Configuration hadoop = new Configuration();
    // A cached file system keeps its configuration after the job has ended, when Flink's class
    // loader refuses all calls.
    hadoop.setClassLoader(HadoopSettings.class.getClassLoader());
    config.files().forEach(file -> add(file, hadoop));
    config.properties().reveal().forEach(hadoop::set);
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    KerberosLogin.ensure(hadoop, processOptions);
    return hadoop;
  }

  private static void add(HadoopConfig.SiteFile file, Configuration hadoop) {
    checkWellFormed(file);
    Configuration own = new Configuration(false);
    own.addResource(new ByteArrayInputStream(file.content()), file.path());
    try {
      own.forEach(setting -> hadoop.set(setting.getKey(), setting.getValue()));
    } catch (RuntimeException e) {
      throw LakehopException.usage(
          "Can't read the settings in %s. Check the files that it includes."
              .formatted(file.path()));
    }
  }

  /** Checks the XML first, as Hadoop would log the parser's message, which may quote a password. */
  private static void checkWellFormed(HadoopConfig.SiteFile file) {
    XMLInputFactory xml = XMLInputFactory.newDefaultFactory();
    xml.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    xml.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
    try {
      XMLStreamReader reader = xml.createXMLStreamReader(new ByteArrayInputStream(file.content()));
      while (reader.hasNext()) {
        reader.next();
      }
    } catch (XMLStreamException e) {
      throw LakehopException.usage(
          "%s%s: this is not valid XML. In a value, write & as &amp; and < as &lt;."
              .formatted(
                  file.path(),
                  e.getLocation() == null ? "" : " line " + e.getLocation().getLineNumber()));
    }
  }
}
