package io.lakehop.model.config;

import java.io.Serializable;
import java.util.List;

/**
 * Settings for Hadoop's and Hive's clients. They travel with the config, so a TaskManager needs
 * none of the files.
 *
 * @param properties they win over the files
 */
public record HadoopConfig(List<SiteFile> files, Settings properties) implements Serializable {
  /** A file such as core-site.xml. A later one wins. */
  public record SiteFile(String path, byte[] content) implements Serializable {}
}
