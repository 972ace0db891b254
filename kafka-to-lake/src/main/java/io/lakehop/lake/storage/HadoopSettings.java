package io.lakehop.lake.storage;

import io.lakehop.contract.config.HadoopConfig;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import java.io.ByteArrayInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/** Makes the configuration for Hadoop's and Hive's clients. */
public final class HadoopSettings {
  private HadoopSettings() {}

  public static Configuration of(HadoopConfig config) {
    Configuration hadoop = new Configuration();
    // A cached file system keeps its configuration after the job, when Flink's loader refuses
    // calls.
    hadoop.setClassLoader(HadoopSettings.class.getClassLoader());
    config.files().forEach(file -> add(file, hadoop));
    config.properties().reveal().forEach(hadoop::set);
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    if (hadoop.getTrimmed("hadoop.security.authentication", "").equalsIgnoreCase("kerberos")
        && !UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(hadoop);
    }
    return hadoop;
  }

  private static void add(HadoopConfig.SiteFile file, Configuration hadoop) {
    Configuration own = new Configuration(false);
    own.addResource(new ByteArrayInputStream(file.content()), file.path());
    try {
      own.forEach(setting -> hadoop.set(setting.getKey(), setting.getValue()));
    } catch (RuntimeException e) {
      throw LakehopException.usage(
          "Can't read %s as XML (%s). Mend the file.".formatted(file.path(), Causes.summary(e)));
    }
  }
}
