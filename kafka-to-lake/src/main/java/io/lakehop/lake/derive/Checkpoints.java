package io.lakehop.lake.derive;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TopicNames;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A derived table's checkpoints, in a folder for each {@link Computation}. */
record Checkpoints(Path folder) {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  /** Those under the folder that a job's options name. */
  static Checkpoints of(Config config, TableName table, String root) {
    return new Checkpoints(new Path(root, TopicNames.of(config.name(), table)));
  }

  Path of(Computation computation) {
    return new Path(folder, computation.id());
  }

  /** The last complete one. */
  Optional<Path> latest(Computation computation) throws IOException {
    List<Path> all =
        list(of(computation)).stream()
            .filter(each -> each.getName().matches("chk-\\d{1,18}"))
            .sorted(
                Comparator.comparingLong(
                    each -> -Long.parseLong(each.getName().substring("chk-".length()))))
            .toList();
    for (Path checkpoint : all) {
      if (folder.getFileSystem().exists(new Path(checkpoint, "_metadata"))) {
        return Optional.of(checkpoint);
      }
    }
    return Optional.empty();
  }

  /** What it can't delete does no harm. */
  void keepOnly(Computation computation) {
    try {
      for (Path other : list(folder)) {
        if (other.getName().matches("[\\p{XDigit}-]{36}")
            && !other.getName().equals(computation.id())) {
          folder.getFileSystem().delete(other, true);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not delete the old checkpoints in {}", folder, e);
    }
  }

  private static List<Path> list(Path parent) throws IOException {
    FileStatus[] entries =
        parent.getFileSystem().exists(parent) ? parent.getFileSystem().listStatus(parent) : null;
    return entries == null ? List.of() : Stream.of(entries).map(FileStatus::getPath).toList();
  }
}
