package io.lakehop.lake.publish;

import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.LakeConfig;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;

/**
 * Loads users' {@link PartitionCommitPolicy} classes, from our class path and from {@code
 * policy-jars}.
 */
public final class Policies implements Closeable {
  private final URLClassLoader classes;

  public Policies(LakeConfig lake) {
    List<String> jars = lake.hive() == null ? List.of() : lake.hive().policyJars();
    this.classes =
        new URLClassLoader(
            jars.stream().map(Policies::url).toArray(URL[]::new), Policies.class.getClassLoader());
  }

  private static URL url(String jar) {
    if (!Files.isReadable(Path.of(jar))) {
      throw LakehopException.usage(
          "lake.hive.policy-jars: can't read " + jar + ". Name a jar, or a folder of classes.");
    }
    try {
      return Path.of(jar).toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Throws a {@link TableProblem} for a class that can't be a policy. It runs none of their code.
   */
  public void check(HiveOptions options) {
    Objects.requireNonNullElse(options.policies(), List.<String>of()).stream()
        .filter(Policies::isClass)
        .forEach(this::constructor);
  }

  static boolean isClass(String policy) {
    return !policy.equals(HiveOptions.METASTORE) && !policy.equals(HiveOptions.SUCCESS_FILE);
  }

  PartitionCommitPolicy create(String name) throws ReflectiveOperationException {
    return constructor(name).newInstance();
  }

  private Constructor<? extends PartitionCommitPolicy> constructor(String name) {
    try {
      return Class.forName(name, false, classes)
          .asSubclass(PartitionCommitPolicy.class)
          .getConstructor();
    } catch (ClassNotFoundException | LinkageError e) {
      throw new TableProblem(
          "Its partition commit policy %s can't be loaded (%s). Add its jar to lake.hive.policy-jars, or mend the name."
              .formatted(name, e.getClass().getSimpleName()));
    } catch (ClassCastException | NoSuchMethodException e) {
      throw new TableProblem(
          "Its partition commit policy %s must implement %s, and have a public constructor with no arguments."
              .formatted(name, PartitionCommitPolicy.class.getName()));
    }
  }

  @Override
  public void close() throws IOException {
    classes.close();
  }
}
