package io.lakehop.lake.locate;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** A data file, the positions in it that are deleted, and the delete files that say so. */
public final class LiveFile {
  private final DataFile data;
  private final RoaringBitmap deleted = new RoaringBitmap();
  private List<DeleteFile> deleteFiles;

  LiveFile(DataFile data, List<DeleteFile> deleteFiles) {
    this.data = data;
    this.deleteFiles = deleteFiles;
  }

  public DataFile data() {
    return data;
  }

  public RoaringBitmap deleted() {
    return deleted;
  }

  public boolean isAllDeleted() {
    return deleted.getLongCardinality() == data.recordCount();
  }

  public List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  public void setDeleteFiles(List<DeleteFile> files) {
    deleteFiles = files;
  }
}
