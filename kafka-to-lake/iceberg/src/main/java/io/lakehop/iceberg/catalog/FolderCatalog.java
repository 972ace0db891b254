package io.lakehop.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.table.FileNames;
import io.lakehop.model.process.Quietly;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.hadoop.Util;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LockManagers;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's {@code hadoop} catalog, with fencing of a writer that was paused in mid-commit.
 *
 * <p>A commit renames a draft metadata file to the next version's name, and fails if that name
 * exists. But old versions are deleted, so a late writer could find the name free and point all
 * readers to a stale state. So each commit first checks that its name has never been used, and
 * every tenth commit deletes other writers' drafts, long before their target names become free.
 */
public final class FolderCatalog extends HadoopCatalog {
  private static final int COMMITS_PER_CLEARING = 10;
  private static final Pattern VERSION = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json");
  private static final Pattern DRAFT =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}((\\.gz)?\\.metadata\\.json|-version-hint\\.temp)");

  private final LockManager locks;

  public FolderCatalog(String name, Map<String, String> properties, Configuration hadoop) {
    Map<String, String> all = new HashMap<>(properties);
    // By default, a writer that finds Iceberg's lock taken sleeps for 5 seconds.
    all.putIfAbsent(CatalogProperties.LOCK_ACQUIRE_INTERVAL_MS, "50");
    setConf(hadoop);
    initialize(name, all);
    this.locks = LockManagers.from(all);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    Path folder = new Path(defaultWarehouseLocation(table));
    return new Operations(folder, super.newTableOps(table).io(), new Guard(folder));
  }

  @Override
  public void close() throws IOException {
    Quietly.close(locks);
    super.close();
  }

  private final class Operations extends HadoopTableOperations {
    private final Guard guard;

    Operations(Path folder, FileIO io, Guard guard) {
      super(folder, io, getConf(), guard);
      this.guard = guard;
    }

    @Override
    public synchronized void commit(@Nullable TableMetadata base, TableMetadata metadata) {
      guard.base = base == null ? null : new Path(base.metadataFileLocation());
      guard.target = null;
      try {
        super.commit(base, metadata);
      } catch (UncheckedIOException e) {
        if (guard.target == null && e.getCause() instanceof FileNotFoundException) {
          throw new CommitFailedException("Another commit has cleared this one's draft away");
        }
        throw e;
      }
      guard.dropHintIfStale();
    }
  }

  /** Does the checks. Iceberg takes this lock between writing the draft and renaming it. */
  private final class Guard implements LockManager {
    private final Path metadata;
    private @Nullable Path base;
    private @Nullable Path target;

    Guard(Path table) {
      this.metadata = new Path(table, "metadata");
    }

    private FileSystem files() {
      return Util.getFs(metadata, getConf());
    }

    @Override
    public boolean acquire(String version, String draft) {
      if (!locks.acquire(version, draft)) {
        return false;
      }
      Path next = new Path(version);
      target = next;
      try {
        if (!isUnused(next)) {
          files().delete(new Path(draft), false);
          return false;
        }
        if (number(next) % COMMITS_PER_CLEARING == 0) {
          for (FileStatus other : list(DRAFT)) {
            if (!other.getPath().getName().equals(FileNames.nameOf(draft))) {
              files().delete(other.getPath(), false);
            }
          }
        }
        return true;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /**
     * Versions are deleted oldest first, so if the base exists and the next version does not, the
     * next never existed. The version hint exposes an old base that a crash left undeleted.
     */
    private boolean isUnused(Path next) throws IOException {
      return base == null
          ? list(VERSION).length == 0
          : !files().exists(next) && files().exists(base) && hinted() < number(next);
    }

    private long hinted() throws IOException {
      try (InputStream hint = files().open(new Path(metadata, Util.VERSION_HINT_FILENAME))) {
        return Long.parseLong(new String(hint.readAllBytes(), UTF_8).strip());
      } catch (FileNotFoundException | NumberFormatException none) {
        return 0;
      }
    }

    private static long number(Path version) {
      return Long.parseLong(VERSION.matcher(version.getName()).replaceFirst("$1"));
    }

    private FileStatus[] list(Pattern names) throws IOException {
      return files().listStatus(metadata, file -> names.matcher(file.getName()).matches());
    }

    /** A late writer's hint can name a deleted version. With no hint, readers list the folder. */
    void dropHintIfStale() {
      try {
        if (target != null && !files().exists(target)) {
          files().delete(new Path(metadata, Util.VERSION_HINT_FILENAME), false);
        }
      } catch (IOException e) {
        throw new CommitStateUnknownException(e);
      }
    }

    @Override
    public boolean release(String version, String draft) {
      return locks.release(version, draft);
    }

    @Override
    public void initialize(Map<String, String> properties) {}

    @Override
    public void close() {}
  }
}
