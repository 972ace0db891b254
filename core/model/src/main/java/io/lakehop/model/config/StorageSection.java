package io.lakehop.model.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Reads the keys of the {@code lake} section that say how its files are reached. */
final class StorageSection {
  private static final List<String> HADOOP_FILES = List.of("core-site.xml", "hdfs-site.xml");
  private static final List<String> HIVE_FILES = List.of("hive-site.xml", "metastore-site.xml");
  private static final long LARGEST_SITE_FILE = 4 << 20;

  private StorageSection() {}

  static @Nullable Settings s3(Section s3) {
    if (!s3.isPresent()) {
      return null;
    }
    s3.allowing(
        "endpoint",
        "region",
        "access-key-id",
        "secret-access-key",
        "session-token",
        "path-style-access",
        "instance-role",
        "properties");
    Map<String, String> properties = s3.get("properties").properties();
    Optional.ofNullable(s3.get("endpoint").valueOrNull(StorageSection::endpoint))
        .ifPresent(endpoint -> properties.put("s3.endpoint", endpoint));
    Optional.ofNullable(s3.get("region").valueOrNull(text -> text.toLowerCase(Locale.ROOT)))
        .ifPresent(region -> properties.put("client.region", region));
    for (String key : List.of("access-key-id", "secret-access-key", "session-token")) {
      if (!s3.get(key).rawText().isBlank()) {
        properties.put("s3." + key, s3.get(key).rawText().strip());
      }
    }
    if (properties.containsKey("s3.access-key-id")
        != properties.containsKey("s3.secret-access-key")) {
      throw s3.error("give both access-key-id and secret-access-key, or neither.");
    }
    for (String key : List.of("path-style-access", "instance-role")) {
      if (s3.get(key).isPresent()) {
        properties.put("s3." + key, s3.get(key).value(ValueParsers::flag).toString());
      }
    }
    return new Settings(properties);
  }

  private static String endpoint(String text) {
    if (!ValueParsers.isHttpAddress(text)) {
      throw new IllegalArgumentException(
          "write the server's address as https://host or http://host:port, with no login in it.");
    }
    return text;
  }

  static HadoopConfig hadoop(Section lake, Substitution substitution) {
    List<HadoopConfig.SiteFile> files = new ArrayList<>();
    for (Section folder : List.of(lake.get("hadoop-conf-dir"), lake.get("hive").get("conf-dir"))) {
      files.addAll(folder.value(text -> siteFiles(substitution.path(text)), List.of()));
    }
    return new HadoopConfig(List.copyOf(files), new Settings(lake.get("hadoop").properties()));
  }

  private static List<HadoopConfig.SiteFile> siteFiles(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException(
          folder + " is not a folder. Name the one that holds the site files.");
    }
    List<HadoopConfig.SiteFile> files =
        Stream.concat(HADOOP_FILES.stream(), HIVE_FILES.stream())
            .map(folder::resolve)
            .filter(Files::exists)
            .map(StorageSection::siteFile)
            .toList();
    if (files.isEmpty()) {
      throw new IllegalArgumentException(
          folder
              + " has no core-site.xml, hdfs-site.xml or hive-site.xml. Name the folder that holds them.");
    }
    return files;
  }

  private static HadoopConfig.SiteFile siteFile(Path file) {
    try {
      if (Files.size(file) > LARGEST_SITE_FILE) {
        throw new IllegalArgumentException(
            file + " is larger than 4 MB. Keep only the client's settings in it.");
      }
      return new HadoopConfig.SiteFile(file.toString(), Files.readAllBytes(file));
    } catch (IOException e) {
      throw new IllegalArgumentException("can't read " + file + ". Check its permissions.", e);
    }
  }

  static List<String> jars(Section jars, Substitution substitution) {
    return Stream.ofNullable(
            jars.list(text -> jarsAt(substitution.path(text.replaceFirst("/\\*(\\.jar)?$", "")))))
        .flatMap(List::stream)
        .flatMap(List::stream)
        .map(Path::toString)
        .distinct()
        .toList();
  }

  private static List<Path> jarsAt(Path place) {
    try (Stream<Path> files = Files.isDirectory(place) ? Files.list(place) : Stream.of(place)) {
      List<Path> jars =
          files
              .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
              .sorted()
              .toList();
      if (jars.isEmpty()) {
        throw new IOException("no jar");
      }
      for (Path jar : jars) {
        new ZipFile(jar.toFile()).close();
      }
      return jars;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read "
              + place
              + " as a jar, or as a folder of jars. Check the path and the files.",
          e);
    }
  }
}
