package io.lakehop.sql.derive;

import io.lakehop.model.config.Config;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A derived table's checkpoints: a folder for each {@link Computation}, and in it one per job. */
record Checkpoints(Path folder) {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  private static final Pattern CHECKPOINT = Pattern.compile("chk-(\\d{1,18})");

  /** {@code root} is the checkpoint folder that the job's options name. */
  static Checkpoints of(Config config, TableName table, String root) {
    return new Checkpoints(new Path(root, TopicNames.of(config.name(), table)));
  }

  Path of(Computation computation) {
    return new Path(folder, computation.id());
  }

  /** The latest complete checkpoint. A restored job continues its predecessor's numbering. */
  Optional<Path> latest(Computation computation) throws IOException {
    NavigableMap<Long, Path> complete = new TreeMap<>();
    for (Path job : list(of(computation))) {
      complete.putAll(completeIn(job));
    }
    return Optional.ofNullable(complete.lastEntry()).map(Map.Entry::getValue);
  }

  private Map<Long, Path> completeIn(Path job) throws IOException {
    Map<Long, Path> complete = new HashMap<>();
    for (Path each : list(job)) {
      Matcher name = CHECKPOINT.matcher(each.getName());
      if (name.matches() && folder.getFileSystem().exists(new Path(each, "_metadata"))) {
        complete.put(Long.parseLong(name.group(1)), each);
      }
    }
    return complete;
  }

  /** Deletes a job's folder if it completed no checkpoint. A blocked table would pile those up. */
  void clearAfter(Computation computation, JobID last) {
    Path job = new Path(of(computation), last.toString());
    try {
      if (completeIn(job).isEmpty()) {
        folder.getFileSystem().delete(job, true);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete {}", job, e);
    }
  }

  /** Deletes the checkpoints of all other computations. A failure is only logged. */
  void keepOnly(Computation computation) {
    try {
      for (Path other : list(folder)) {
        if (other.getName().matches("[\\p{XDigit}-]{36}")
            && !other.getName().equals(computation.id())) {
          folder.getFileSystem().delete(other, true);
        }
      }
      // An old job's folder empties as later jobs replace the files that they took over.
      for (Path job : list(of(computation))) {
        if (!holdsFiles(job)) {
          folder.getFileSystem().delete(job, true);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not delete the old checkpoints in {}", folder, e);
    }
  }

  private static boolean holdsFiles(Path path) throws IOException {
    if (!path.getFileSystem().getFileStatus(path).isDir()) {
      return true;
    }
    for (Path entry : list(path)) {
      if (holdsFiles(entry)) {
        return true;
      }
    }
    return false;
  }

  private static List<Path> list(Path parent) throws IOException {
    FileStatus[] entries =
        parent.getFileSystem().exists(parent) ? parent.getFileSystem().listStatus(parent) : null;
    return entries == null ? List.of() : Stream.of(entries).map(FileStatus::getPath).toList();
  }
}
