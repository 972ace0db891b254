package io.lakehop.iceberg.index;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file, its deleted positions, and the delete files that hold them.
 *
 * <p>A delete file can only be replaced whole. So that a commit's cost follows its changes and not
 * the table's size, a large delete file is kept as a base, and recent positions go into a second.
 */
public final class LiveFile {
  private static final int LEAST_IN_BASE = 10_000;

  private final DataFile data;
  private final RoaringBitmap deleted = new RoaringBitmap();
  private final RoaringBitmap recent = new RoaringBitmap();
  private List<DeleteFile> deleteFiles;
  private @Nullable DeleteFile base;
  private long unwritten;
  private boolean knowsDeletes;

  LiveFile(DataFile data, List<DeleteFile> deleteFiles) {
    this.data = data;
    this.knowsDeletes = deleteFiles.isEmpty();
    this.deleteFiles = deleteFiles;
    this.base = deleteFiles.size() == 1 ? deleteFiles.get(0) : null;
  }

  public DataFile data() {
    return data;
  }

  RoaringBitmap deleted() {
    return deleted;
  }

  /** Whether {@link #deleted} has the positions of its delete files. */
  boolean knowsDeletes() {
    return knowsDeletes;
  }

  void learn(RoaringBitmap stored) {
    deleted.or(stored);
    knowsDeletes = true;
  }

  void delete(int position) {
    deleted.add(position);
    recent.add(position);
    unwritten++;
  }

  long liveRows() {
    return data.recordCount() - deleted.getLongCardinality();
  }

  public boolean isAllDeleted() {
    return liveRows() == 0;
  }

  public List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  /** The positions for the next delete file, and the base delete file if that stays beside it. */
  public record Next(RoaringBitmap positions, List<DeleteFile> kept) {}

  /**
   * Plans the next delete file. The base and the recent positions are merged once rewriting the
   * recent ones has cost as much as a merge, or if the format allows only a {@code single} file.
   */
  public Next next(boolean single) {
    double count = recent.getLongCardinality();
    return !single
            && base != null
            && ContentFileUtil.isFileScoped(base)
            && base.recordCount() >= LEAST_IN_BASE
            && count * count <= 2.0 * base.recordCount() * unwritten
        ? new Next(recent, List.of(base))
        : new Next(deleted, List.of());
  }

  /** Records the delete file that was written for {@link #next}. */
  public void wrote(Next next, DeleteFile file) {
    deleteFiles = Stream.concat(next.kept.stream(), Stream.of(file)).toList();
    unwritten = 0;
    if (next.kept.isEmpty()) {
      base = file;
      recent.clear();
    }
  }
}
