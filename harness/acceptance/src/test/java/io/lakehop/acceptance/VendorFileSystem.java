package io.lakehop.acceptance;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** A vendor's file system: local files under a scheme of its own, for those who have its key. */
public final class VendorFileSystem extends RawLocalFileSystem {
  @Override
  public void initialize(URI uri, Configuration hadoop) throws IOException {
    if (!"open sesame".equals(hadoop.get("fs.vendor.key"))) {
      throw new IOException("fs.vendor.key is wrong");
    }
    super.initialize(uri, hadoop);
  }

  @Override
  public String getScheme() {
    return "vendor";
  }

  @Override
  public URI getUri() {
    return URI.create("vendor:///");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(), local.isDirectory(), 1, 0, local.getModificationTime(), path);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {
    // It has none.
  }
}
