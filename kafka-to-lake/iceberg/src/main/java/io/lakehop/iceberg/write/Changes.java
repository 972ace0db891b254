package io.lakehop.iceberg.write;

import io.lakehop.iceberg.index.KeyList;
import java.io.Serializable;
import java.util.List;

/** New rows, and the keys whose last change was a delete. No key appears twice. */
public record Changes(List<NewFile> files, KeyList deleted) implements Serializable {
  public static Changes none() {
    return new Changes(List.of(), new KeyList());
  }

  public boolean isEmpty() {
    return files.isEmpty() && deleted.size() == 0;
  }

  public long keyCount() {
    return deleted.size() + files.stream().mapToLong(file -> file.keys().size()).sum();
  }
}
