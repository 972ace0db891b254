package io.lakehop.cdc.lifecycle;

import io.lakehop.model.position.BinlogPosition;

/**
 * The need to read all of a table's rows. It travels with the queries and answers that lead up to
 * the snapshot.
 *
 * @param cause the binlog position that made the reload necessary
 * @param reason a clause that can follow "because"
 */
public record Reload(Kind kind, BinlogPosition cause, String reason) {

  /** Who wants the reload, which decides whether the size limit applies. */
  public enum Kind {
    /** The job does, and blocks the table if it is too large. */
    AUTOMATIC,
    /** Like {@link #AUTOMATIC}, after an online schema change, whose renames were followed. */
    SWAP,
    /** Like {@link #AUTOMATIC}, after an ALTER that the present generation can't hold. */
    INCOMPATIBLE_ALTER,

    /** A person does, by a command or the config, so any size is read. */
    RESYNC,
    /** Like {@link #RESYNC}, and a mirror starts a new generation. */
    REBUILD;

    boolean isLimited() {
      return switch (this) {
        case AUTOMATIC, SWAP, INCOMPATIBLE_ALTER -> true;
        case RESYNC, REBUILD -> false;
      };
    }
  }
}
