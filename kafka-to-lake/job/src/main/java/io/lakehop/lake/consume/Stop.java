package io.lakehop.lake.consume;

import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.position.Feed;
import io.lakehop.model.state.TableCut;
import java.io.Serializable;
import java.util.List;

/**
 * A cut at which a table may commit.
 *
 * @param isPinned whether an Iceberg table must commit here, since it is to be tagged
 * @param tags those that the schedule gives this cut. {@code lakehop tag} adds its own itself
 */
public record Stop(TableCut cut, boolean isPinned, List<TagSchedule.Tag> tags)
    implements Serializable {
  public long number() {
    return cut.number();
  }

  public Feed feed() {
    return cut.feed();
  }

  Stop unpinned() {
    return new Stop(cut, false, List.of());
  }
}
