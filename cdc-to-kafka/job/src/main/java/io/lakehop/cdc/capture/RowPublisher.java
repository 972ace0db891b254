package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.unlogged.BinlogReader;
import io.lakehop.cdc.unlogged.UnloggedChanges;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.encode.StaleSchema;
import io.lakehop.mysql.encode.UnreadableRow;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends a rows event to its table's topic, and its cascades to the children's. Rows that are sent
 * never go through the lifecycle, which hears only of changes that can't be sent.
 */
record RowPublisher(
    MySqlConfig config, ServerText server, TableRegistry tables, UnloggedChanges unlogged) {

  boolean wants(TableName name) {
    return tables.get(name) != null || tables.foreignKeys().cascades().from(name).isSomething();
  }

  /** The event's own table, if its changes at a position are to be sent. */
  @Nullable CapturedTable tableOf(RowsEvent event, BinlogPosition position) {
    CapturedTable table = tables.get(event.map().table());
    return table != null && table.followsAt(position) ? table : null;
  }

  /** Goes row by row, as InnoDB did, since a cascade can come back to the event's own table. */
  void send(RowsEvent event, List<CapturedTable> reached, BinlogReader reader) {
    CapturedTable table = tableOf(event, reader.position());
    BiConsumer<RowImage, RowImage> own =
        table != null && reader.sendsTo(table) && table.takesChangeAt(reader.position())
            ? new OwnRows(event, table, reader.moment())
            : null;
    BiConsumer<RowImage, RowImage> cascade =
        !reached.isEmpty() && reached.stream().anyMatch(reader::sendsTo)
            ? unlogged.cascade(event, reached, reader, server, config)
            : null;
    if (event.isReadable() && (own != null || cascade != null)) {
      event.forEachRow(
          cascade == null ? requireNonNull(own) : own == null ? cascade : own.andThen(cascade));
    }
  }

  /** Sends an event's rows to their own table, until one can't be sent. */
  private final class OwnRows implements BiConsumer<RowImage, RowImage> {
    private final CapturedTable table;
    private final BinlogPosition position;
    private @Nullable BiConsumer<RowImage, RowImage> sender;

    OwnRows(RowsEvent event, CapturedTable table, Moment at) {
      this.table = table;
      this.position = at.position();
      try {
        BinlogEncoder encoder = table.encoder(event.map(), server, config);
        if (!event.isReadable()) {
          throw new UnreadableRow("the binlog stores one of its columns in an unknown way");
        }
        sender =
            event.isComplete(encoder.width())
                ? whole(event.operation(), encoder, unlogged.writer(table, at))
                : unlogged.completing(event, table, encoder, at);
      } catch (UnreadableRow | StaleSchema | TableProblem e) {
        fail(e);
      }
    }

    @Override
    public void accept(RowImage before, RowImage after) {
      try {
        if (sender != null && table.followsAt(position)) {
          sender.accept(before, after);
        }
      } catch (UnreadableRow | TableProblem e) {
        fail(e);
      }
    }

    private void fail(RuntimeException failure) {
      sender = null;
      String how = String.valueOf(failure.getMessage());
      tables
          .lifecycle()
          .fire(
              table,
              failure instanceof TableProblem problem
                  ? new Event.RowRejected(position, problem.problem())
                  : failure instanceof StaleSchema
                      ? new Event.RowMisfit(position, requireNonNull(table.schema()).version(), how)
                      : new Event.RowsUnknown(position, how));
    }
  }

  private static BiConsumer<RowImage, RowImage> whole(
      Operation operation, BinlogEncoder encoder, ChangeWriter writer) {
    return (before, after) -> {
      EncodedRow row = operation == Operation.DELETE ? null : encoder.row(before, after);
      if (operation == Operation.INSERT) {
        writer.send(null, row);
      } else if (writer.wantsValueBefore()) {
        writer.send(encoder.row(before), row);
      } else {
        writer.send(
            row == null || encoder.keyMayDiffer(before, after)
                ? EncodedRow.ofKey(encoder.key(before))
                : row,
            row);
      }
    };
  }
}
