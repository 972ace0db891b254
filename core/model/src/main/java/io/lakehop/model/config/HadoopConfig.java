package io.lakehop.model.config;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Settings for Hadoop's and Hive's clients. They travel with the config, so a TaskManager needs
 * none of the files.
 *
 * @param properties override the files
 */
public record HadoopConfig(List<SiteFile> files, Settings properties) implements Serializable {
  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "hdfs-site.xml", "hive-site.xml", "metastore-site.xml");
  private static final long LARGEST_SITE_FILE = 4 << 20;

  /** A file such as core-site.xml. A later file overrides an earlier one. */
  public record SiteFile(String path, byte[] content) implements Serializable {}

  static HadoopConfig read(Section lake) {
    List<SiteFile> files = new ArrayList<>();
    for (Section folder : List.of(lake.get("hadoop-conf-dir"), lake.get("hive").get("conf-dir"))) {
      files.addAll(folder.value(text -> siteFiles(lake.resolve(text)), List.of()));
    }
    return new HadoopConfig(List.copyOf(files), new Settings(lake.get("hadoop").properties()));
  }

  private static List<SiteFile> siteFiles(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException(
          folder + " is not a folder. Name the one that holds the site files.");
    }
    List<SiteFile> files =
        SITE_FILES.stream()
            .map(folder::resolve)
            .filter(Files::exists)
            .map(HadoopConfig::siteFile)
            .toList();
    if (files.isEmpty()) {
      throw new IllegalArgumentException(
          folder
              + " has no core-site.xml, hdfs-site.xml or hive-site.xml. Name the folder that holds them.");
    }
    return files;
  }

  private static SiteFile siteFile(Path file) {
    try {
      if (Files.size(file) > LARGEST_SITE_FILE) {
        throw new IllegalArgumentException(
            file + " is larger than 4 MB. Keep only the client's settings in it.");
      }
      return new SiteFile(file.toString(), Files.readAllBytes(file));
    } catch (IOException e) {
      throw new IllegalArgumentException("can't read " + file + ". Check its permissions.", e);
    }
  }
}
