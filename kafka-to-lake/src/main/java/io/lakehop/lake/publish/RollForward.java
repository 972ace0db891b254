package io.lakehop.lake.publish;

import io.lakehop.contract.error.Problem;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.hive.HiveDefinition;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.publish.Published.Partition;
import io.lakehop.lake.publish.Published.Replaced;
import io.lakehop.lake.publish.Published.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does what a {@link Published} state has left to do: files into their folders, then the metastore,
 * then the commit policies. Every step can be done twice.
 */
final class RollForward {
  private final Lake lake;
  private final Destination destination;
  private final HiveFolder folder;
  private final Announcer announcer;
  private final Runnable fence;

  /** The state after it, and the problem of a policy that failed. */
  record Result(Published state, @Nullable Problem problem) {}

  /** {@code fence} throws if the state is no longer the latest. */
  RollForward(Lake lake, Destination destination, Runnable fence) {
    this.fence = fence;
    this.lake = lake;
    this.destination = destination;
    this.folder = lake.folder(destination.place());
    this.announcer = new Announcer(destination.place(), folder);
  }

  /**
   * A marker goes before the files that it vouches for. They go by name, so no others can be hit.
   */
  void moveFiles(Published state) throws IOException {
    for (Replaced old : state.replaced()) {
      if (old.expired()) {
        if (!old.values().isEmpty()) {
          if (old.folder().equals(old.home())) {
            fence.run();
          }
          announcer.withdraw(old.folder());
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

  Result run(Published state, PartitionCommit commit, Registrar.Scope scope) throws IOException {
    moveFiles(state);
    new Registrar(lake, destination, commit, state, fence).register(scope);
    for (Replaced gone : state.dropped()) {
      fence.run();
      announcer.withdraw(gone.home());
      announcer.withdraw(gone.folder());
    }
    List<String> keys = HiveDefinition.of(commit.layout(), state.keptColumns()).partitionNames();
    List<Partition> partitions = new ArrayList<>();
    Problem problem = null;
    for (Partition partition : state.partitions()) {
      boolean announces = partition.step() != Step.NONE && partition.complete();
      if (announces && problem == null) {
        problem = announcer.announce(commit, keys, partition).orElse(null);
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
