package io.lakehop.model.state;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far hop 2 has brought the Iceberg tables. A snapshot names the cut at which its table last
 * changed, and this record tells up to which later cut the table has stayed so.
 *
 * @param cut the number of the latest cut that hop 2 knew
 * @param behind the tables that lacked changes up to that cut, by their {@code lakehop.owner}, each
 *     with the last cut up to which it lacked none
 * @param server whose cuts these are
 */
public record LakeProgress(long cut, Map<String, Long> behind, @Nullable String server)
    implements ControlRecord {
  public static final LakeProgress NONE = new LakeProgress(0, Map.of(), null);

  /** The table has all changes up to the cut of this number. */
  public long through(String owner) {
    return behind.getOrDefault(owner, cut);
  }
}
