package io.lakehop.hive.publish;

import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Objects;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;

/** Loads users' {@link PartitionCommitPolicy} classes, whose jars are on our class path. */
public final class CommitPolicies {
  private CommitPolicies() {}

  /** Throws a {@link TableProblem} if a class can't be a policy. Runs none of the class's code. */
  public static void check(HiveOptions options) {
    Objects.requireNonNullElse(options.policies(), List.<String>of()).stream()
        .filter(CommitPolicies::isClass)
        .forEach(CommitPolicies::constructor);
  }

  static boolean isClass(String policy) {
    return !policy.equals(HiveOptions.METASTORE) && !policy.equals(HiveOptions.SUCCESS_FILE);
  }

  static PartitionCommitPolicy create(String name) throws ReflectiveOperationException {
    return constructor(name).newInstance();
  }

  private static Constructor<? extends PartitionCommitPolicy> constructor(String name) {
    try {
      return Class.forName(name, false, CommitPolicies.class.getClassLoader())
          .asSubclass(PartitionCommitPolicy.class)
          .getConstructor();
    } catch (ClassNotFoundException | LinkageError e) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Its partition commit policy %s can't be loaded (%s). Add its jar to lake.jars, or mend the name."
              .formatted(name, e.getClass().getSimpleName()));
    } catch (ClassCastException | NoSuchMethodException e) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "Its partition commit policy %s must implement %s, and have a public constructor with no arguments."
              .formatted(name, PartitionCommitPolicy.class.getName()));
    }
  }
}
