package io.lakehop.iceberg.write;

import java.io.IOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;

/** A data file that is being written. */
public interface RowFile {
  void write(StructLike row) throws IOException;

  long bytes();

  boolean isFull() throws IOException;

  DataFile close() throws IOException;

  String location();
}
