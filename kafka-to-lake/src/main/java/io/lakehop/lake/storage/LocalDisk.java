package io.lakehop.lake.storage;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, made fit for commits. The stock one starts a {@code chmod} process
 * for each file, never syncs, and lets a rename replace its target, so two writers could both
 * commit one version of a table.
 */
public final class LocalDisk extends RawLocalFileSystem {

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {
    // The process's umask decides.
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, @Nullable FsPermission permission) throws IOException {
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

  /** Making a link fails atomically if the name is taken. */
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
