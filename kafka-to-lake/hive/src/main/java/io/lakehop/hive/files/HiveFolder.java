package io.lakehop.hive.files;

import io.lakehop.iceberg.parquet.ParquetFiles;
import io.lakehop.iceberg.storage.LocalDisk;
import io.lakehop.iceberg.storage.S3BucketFileSystem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;

/**
 * The folder of one Hive table. Each file is written in the staging folder under a unique name, and
 * is moved into its partition only when complete, so readers never see a partial file.
 */
public final class HiveFolder {
  /** Lakehop's own subfolder. No location that engines read rows from contains it. */
  public static final String PRIVATE = "_lakehop";

  public static final String STAGED = PRIVATE + "/staged";

  /** The location of a partition for the moment while it is added or dropped. */
  public static final String EMPTY = PRIVATE + "/empty";

  private static final String VERSIONS = PRIVATE + "/versions/";

  private final Path root;
  private final Configuration hadoop;
  private final FileSystem files;

  public HiveFolder(String root, Configuration hadoop) {
    this.root = new Path(root);
    this.hadoop = hadoop;
    try {
      this.files = this.root.getFileSystem(hadoop);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public FileSystem files() {
    return files;
  }

  /** Resolves a path within the table's folder. The empty path is the folder itself. */
  public Path resolve(String folder) {
    return folder.isEmpty() ? root : new Path(root, folder);
  }

  /**
   * The usual folder of the partition named {@code home}. An unpartitioned table uses a subfolder,
   * because Impala would also read Lakehop's private files below the table's own folder.
   */
  public static String usual(String home) {
    return home.isEmpty() ? "data" : home;
  }

  /** A new, unique folder for a partition that can't use its usual folder now. */
  public static String awayFrom(String home) {
    return VERSIONS + UUID.randomUUID() + (home.isEmpty() ? "" : "/" + home);
  }

  /** Creates a subfolder, since engines fail on a missing one, and returns its location. */
  public String ensure(String folder) {
    try {
      files.mkdirs(resolve(folder));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return resolve(folder).toString();
  }

  public Path staged(String name) {
    return new Path(resolve(STAGED), name);
  }

  private Path newStaged() {
    return staged("part-" + UUID.randomUUID() + ".parquet");
  }

  public HiveFileWriter newFile(HiveLayout layout) throws IOException {
    return newFile(layout, FileColumns.of(layout));
  }

  public HiveFileWriter newFile(HiveLayout layout, FileColumns columns) throws IOException {
    return new HiveFileWriter(newStaged(), hadoop, layout, columns);
  }

  public List<String> columnsOf(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetFiles.open(HadoopInputFile.fromPath(file, hadoop))) {
      return reader.getFileMetaData().getSchema().getFields().stream()
          .map(field -> field.getName())
          .toList();
    }
  }

  /** Puts the given columns into {@code row}, for each row of a file. */
  public void read(
      Path file, List<HiveColumn> columns, StructLike row, HiveFileReader.Visitor visitor)
      throws IOException {
    HiveFileReader.read(file, hadoop, columns, row, visitor);
  }

  /** Whether a copy is only a hard link. */
  public boolean copiesAreFree() {
    return files instanceof LocalDisk;
  }

  public Path stageCopy(Path file) throws IOException {
    Path copy = newStaged();
    if (files instanceof LocalDisk disk) {
      files.mkdirs(copy.getParent());
      Files.createLink(disk.pathToFile(copy).toPath(), disk.pathToFile(file).toPath());
      // Orphan cleanup goes by age, and a link has the original's modification time.
      files.setTimes(copy, System.currentTimeMillis(), -1);
    } else if (files instanceof S3BucketFileSystem bucket) {
      bucket.copy(file, copy);
    } else {
      FileUtil.copy(files, file, files, copy, false, hadoop);
    }
    return copy;
  }

  /** Moves a staged file into a folder, unless that was done before. */
  public void moveIn(String name, String folder) throws IOException {
    Path target = new Path(resolve(folder), name);
    if (!files.exists(target) && !move(staged(name), target) && !files.exists(target)) {
      throw new FileNotFoundException("can't move " + staged(name) + " to " + target);
    }
    files.delete(staged(name), false);
  }

  private boolean move(Path from, Path to) throws IOException {
    if (files instanceof S3BucketFileSystem bucket) {
      try {
        bucket.copy(from, to);
        return true;
      } catch (FileNotFoundException e) {
        return false;
      }
    }
    return files.rename(from, to);
  }

  /**
   * Throws a {@link TableProblem} if two writers could both commit one version of a ledger here.
   */
  public void checkCommitsAreSafe() {
    try {
      if (files instanceof S3BucketFileSystem bucket
          && !bucket.refusesOverwrites(resolve(PRIVATE))) {
        throw new TableProblem(
            ProblemCode.UNFIT_LAKE_TABLE,
            "The S3 server of %s ignores If-None-Match, so two writers could lose each other's commits. Upgrade it to a release with conditional writes, or use an Iceberg target."
                .formatted(root));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files directly in a folder that an engine would read. */
  public List<FileStatus> dataFiles(Path folder) throws IOException {
    return list(folder).stream().filter(file -> file.isFile() && !isHidden(file)).toList();
  }

  /** Lists a folder, which may not exist. */
  public List<FileStatus> list(Path folder) throws IOException {
    try {
      return List.of(files.listStatus(folder));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Whether an engine would find nothing in a folder except the named files. */
  public boolean isVacant(String folder, Set<String> leaving) throws IOException {
    return list(resolve(folder)).stream()
        .allMatch(entry -> isHidden(entry) || leaving.contains(entry.getPath().getName()));
  }

  /** Whether the file system is case-insensitive. */
  public boolean ignoresCase() throws IOException {
    return files.exists(resolve(PRIVATE.toUpperCase(Locale.ROOT)));
  }

  private static boolean isHidden(FileStatus file) {
    String name = file.getPath().getName();
    return (name.startsWith("_") && !name.contains("=")) || name.startsWith(".");
  }

  /** Whether any data file exists, in a partition's usual folder or in another version's. */
  public boolean holdsData() {
    try {
      return holdsData(root) || holdsData(resolve(VERSIONS));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean holdsData(Path folder) throws IOException {
    for (FileStatus entry : list(folder)) {
      if (!isHidden(entry) && (entry.isFile() || holdsData(entry.getPath()))) {
        return true;
      }
    }
    return false;
  }

  /** Deletes some files of a folder, and then the folders that this leaves empty. */
  public void delete(String folder, List<String> names) throws IOException {
    for (String name : names) {
      files.delete(new Path(resolve(folder), name), false);
    }
    for (Path empty = resolve(folder);
        !empty.equals(root) && list(empty).isEmpty();
        empty = empty.getParent()) {
      files.delete(empty, false);
    }
  }
}
