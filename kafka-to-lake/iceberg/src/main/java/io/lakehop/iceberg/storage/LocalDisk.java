package io.lakehop.iceberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, made fit for commits. The stock one starts a {@code chmod} process
 * for each file, never syncs, and lets a rename replace its target, so two writers could both
 * commit one version of a table.
 */
public final class LocalDisk extends RawLocalFileSystem {
  private static final Charset FILE_NAMES =
      Charset.forName(System.getProperty("sun.jnu.encoding", UTF_8.name()));

  @Override
  public String getScheme() {
    return "file";
  }

  /** Outside a UTF-8 locale, Java would silently put a question mark for each missing character. */
  @Override
  public File pathToFile(Path path) {
    File file = super.pathToFile(path);
    if (!FILE_NAMES.equals(UTF_8) && !FILE_NAMES.newEncoder().canEncode(file.getPath())) {
      throw new TableProblem(
          ProblemCode.UNFIT_NAME,
          "Flink's locale (%s) can't spell the path %s. Start the JobManager and the TaskManagers with LC_ALL=C.UTF-8."
              .formatted(FILE_NAMES, file));
    }
    return file;
  }

  /** The stock listing starts {@code ls} for each file, and fails if a file is gone by then. */
  @Override
  protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path folder, PathFilter filter)
      throws IOException {
    return RemoteIterators.mappingRemoteIterator(
        RemoteIterators.remoteIteratorFromArray(listStatus(folder, filter)),
        file ->
            new LocatedFileStatus(
                new FileStatus(
                    file.getLen(),
                    file.isDirectory(),
                    1,
                    file.getBlockSize(),
                    file.getModificationTime(),
                    file.getPath()),
                null));
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(
        new BufferedFSInputStream(new LocalInput(pathToFile(path)), bufferSize));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {
    // The process's umask decides.
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, @Nullable FsPermission permission) throws IOException {
    // Creates the file first, since FileOutputStream reports a full disk as a file not found.
    Files.newByteChannel(
            pathToFile(path).toPath(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)
        .close();
    return new FileOutputStream(pathToFile(path), append) {
      @Override
      public void close() throws IOException {
        try {
          if (getFD().valid()) {
            getFD().sync();
          }
        } finally {
          super.close();
        }
      }
    };
  }

  /** Renames with a hard link, which fails atomically if the target exists. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    File source = pathToFile(from);
    if (source.isDirectory()) {
      return super.rename(from, to);
    }
    try {
      Files.createLink(pathToFile(to).toPath(), source.toPath());
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      return false;
    }
    Files.deleteIfExists(source.toPath());
    return true;
  }
}
