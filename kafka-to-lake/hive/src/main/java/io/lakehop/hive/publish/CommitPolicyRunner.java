package io.lakehop.hive.publish;

import static java.util.Objects.requireNonNull;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a table's commit policies for a complete partition that the metastore already has. */
final class CommitPolicyRunner {
  private static final Logger LOG = LoggerFactory.getLogger(CommitPolicyRunner.class);
  private static final String MARKER = "_SUCCESS";

  private final LakeTableId place;
  private final HiveFolder folder;
  private final Map<String, PartitionCommitPolicy> instances = new HashMap<>();

  private record Committed(
      String catalogName,
      String databaseName,
      String tableName,
      List<String> partitionKeys,
      List<String> partitionValues,
      org.apache.flink.core.fs.Path partitionPath)
      implements PartitionCommitPolicy.Context {}

  CommitPolicyRunner(LakeTableId place, HiveFolder folder) {
    this.place = place;
    this.folder = folder;
  }

  /** Stops at the first policy that fails, and says why. */
  Optional<Problem> announce(
      PartitionCommit commit, List<String> keys, PublishedState.Partition partition)
      throws IOException {
    for (String policy : commit.policies()) {
      if (policy.equals(HiveOptions.SUCCESS_FILE)) {
        folder.files().create(new Path(folder.resolve(partition.folder()), MARKER), true).close();
      } else if (CommitPolicies.isClass(policy) && !partition.quiet()) {
        try {
          if (!instances.containsKey(policy)) {
            instances.put(policy, CommitPolicies.create(policy));
          }
          org.apache.flink.core.fs.Path path =
              new org.apache.flink.core.fs.Path(folder.resolve(partition.folder()).toUri());
          requireNonNull(instances.get(policy))
              .commit(
                  new Committed(
                      "hive", place.database(), place.name(), keys, partition.values(), path));
        } catch (Exception | LinkageError e) {
          LOG.error("Policy {} failed on {} of {}", policy, partition.home(), place, e);
          return Optional.of(
              new Problem(
                  ProblemCode.POLICY_FAILED,
                  "Its partition commit policy %s failed on %s: %s. Its rows keep coming, and the policy is tried again at each commit."
                      .formatted(policy, partition.home(), Causes.summary(e))));
        }
      }
    }
    return Optional.empty();
  }

  /** Deletes the _SUCCESS marker of a folder whose files are about to be deleted. */
  void withdraw(String place) throws IOException {
    folder.delete(place, List.of(MARKER));
  }
}
