package io.lakehop.hive.publish;

import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.publish.PublishedState.Partition;
import io.lakehop.hive.publish.PublishedState.Replaced;
import io.lakehop.hive.publish.PublishedState.Step;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.model.error.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the remaining steps of a {@link PublishedState}: moves files into their folders, updates
 * the metastore, and runs the commit policies. Every step is idempotent.
 */
final class RollForward {
  private final HiveWarehouse hive;
  private final Destination destination;
  private final HiveFolder folder;
  private final CommitPolicyRunner policies;
  private final Runnable fence;

  /** The state after the steps, and the problem of a policy that failed. */
  record Result(PublishedState state, @Nullable Problem problem) {}

  /** {@code fence} throws if the state is no longer the latest. */
  RollForward(HiveWarehouse hive, Destination destination, Runnable fence) {
    this.fence = fence;
    this.hive = hive;
    this.destination = destination;
    this.folder = hive.folder(destination.place());
    this.policies = new CommitPolicyRunner(destination.place(), folder);
  }

  /** Deletes expired files by name, after their _SUCCESS marker, then moves new files in. */
  void moveFiles(PublishedState state) throws IOException {
    for (Replaced old : state.replaced()) {
      if (old.expired()) {
        if (!old.values().isEmpty()) {
          if (old.folder().equals(old.home())) {
            fence.run();
          }
          policies.withdraw(old.folder());
        }
        folder.delete(old.folder(), old.files());
      }
    }
    for (Partition partition : state.partitions()) {
      if (partition.step() == Step.SHOW) {
        folder.files().mkdirs(folder.resolve(partition.folder()));
        for (String name : partition.incoming()) {
          folder.moveIn(name, partition.folder());
        }
      }
    }
  }

  Result run(PublishedState state, PartitionCommit commit, MetastoreRegistrar.Scope scope)
      throws IOException {
    moveFiles(state);
    new MetastoreRegistrar(hive, destination, commit, state, fence).register(scope);
    for (Replaced gone : state.dropped()) {
      fence.run();
      policies.withdraw(gone.home());
      policies.withdraw(gone.folder());
    }
    List<String> keys = HiveDefinition.of(commit.layout(), state.keptColumns()).partitionNames();
    List<Partition> partitions = new ArrayList<>();
    Problem problem = null;
    for (Partition partition : state.partitions()) {
      boolean announces = partition.step() != Step.NONE && partition.complete();
      if (announces && problem == null) {
        problem = policies.announce(commit, keys, partition).orElse(null);
      }
      partitions.add(partition.at(announces && problem != null ? Step.ANNOUNCE : Step.NONE));
    }
    long now = System.currentTimeMillis();
    return new Result(
        state.with(
            partitions,
            state.replaced().stream()
                .filter(old -> !old.expired())
                .map(old -> old.keptFrom(now))
                .toList()),
        problem);
  }
}
