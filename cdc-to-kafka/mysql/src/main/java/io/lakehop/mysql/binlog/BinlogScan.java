package io.lakehop.mysql.binlog;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ResumePoint;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a stretch of the binlog on its own connection. Its server id, 0, displaces no replica. */
public final class BinlogScan {
  private BinlogScan() {}

  /** Returns the first non-null result of {@code answer} for an event before {@code to}. */
  public static <T> Optional<T> first(
      MySqlConfig config,
      BinlogPosition from,
      BinlogPosition to,
      Function<byte[], @Nullable T> answer) {
    return scan(config, decoder(from, any -> {}), to, answer);
  }

  /** The epoch second in which a binlog file was created. */
  public static long fileCreated(MySqlConfig config, String file) {
    return first(
            config,
            BinlogPosition.startOf(file),
            new BinlogPosition(file, Long.MAX_VALUE),
            event ->
                event[4] == BinlogDecoder.FORMAT_DESCRIPTION
                    ? ByteReader.little(event, 0, 4)
                    : null)
        .orElseThrow();
  }

  /** The GTIDs before a position, found by scanning its file. Empty if a transaction has none. */
  public static Optional<Gtids> gtidsBefore(MySqlConfig config, BinlogPosition position) {
    BinlogDecoder decoder = decoder(BinlogPosition.startOf(position.file()), any -> {});
    scan(config, decoder, position, event -> null);
    return Optional.ofNullable(decoder.resumePoint().gtids()).map(Gtids::parse);
  }

  /** Whether the last event of a stretch is a MariaDB binlog checkpoint, and not a commit. */
  public static boolean endsInCheckpoint(
      MySqlConfig config, BinlogPosition from, BinlogPosition to) {
    Function<byte[], byte @Nullable []> endsThere =
        event ->
            (event[4] & 0xFF) == BinlogDecoder.CHECKPOINT && BinlogDecoder.end(event) == to.offset()
                ? event
                : null;
    return !from.equals(to) && first(config, from, to, endsThere).isPresent();
  }

  /** Whether a transaction follows a position in its file. */
  public static boolean hasTransaction(
      MySqlConfig config, BinlogPosition from, BinlogPosition fileEnd) {
    // The decoder stays before a final STOP event, so the scan must end itself there.
    return first(
            config,
            from,
            fileEnd,
            event ->
                GtidEvents.begins(event)
                    ? Boolean.TRUE
                    : BinlogDecoder.end(event) >= fileEnd.offset() ? Boolean.FALSE : null)
        .orElse(false);
  }

  /**
   * Passes on each statement between two positions, with its transaction's. False if it timed out.
   */
  public static boolean statements(
      MySqlConfig config,
      BinlogPosition from,
      BinlogPosition to,
      Duration timeout,
      BiConsumer<BinlogPosition, LoggedStatement> each) {
    long deadline = System.nanoTime() + timeout.toNanos();
    AtomicReference<BinlogDecoder> decoder = new AtomicReference<>();
    decoder.set(
        decoder(
            from, statement -> each.accept(requireNonNull(decoder.get()).position(), statement)));
    return scan(
            config,
            requireNonNull(decoder.get()),
            to,
            event -> System.nanoTime() - deadline > 0 ? event : null)
        .isEmpty();
  }

  /**
   * Feeds a decoder up to a position, or up to the first end of a transaction after the given time.
   */
  public static void advance(
      MySqlConfig config, BinlogDecoder decoder, BinlogPosition to, Duration time) {
    long deadline = System.nanoTime() + time.toNanos();
    long before = decoder.transactionCount();
    scan(
        config,
        decoder,
        to,
        event ->
            decoder.isBetweenTransactions()
                    && decoder.transactionCount() > before
                    && System.nanoTime() - deadline > 0
                ? event
                : null);
  }

  private static BinlogDecoder decoder(BinlogPosition from, Consumer<LoggedStatement> each) {
    return new BinlogDecoder(ResumePoint.at("", from, null), new Statements(each));
  }

  private static <T> Optional<T> scan(
      MySqlConfig config,
      BinlogDecoder decoder,
      BinlogPosition to,
      Function<byte[], @Nullable T> answer) {
    Semaphore arrivals = new Semaphore(0);
    try (BinlogStream stream = new BinlogStream(config, 0, decoder.position(), arrivals::release)) {
      while (!decoder.position().hasReached(to)) {
        arrivals.acquireUninterruptibly();
        byte[] event = stream.poll();
        if (event != null) {
          T found = answer.apply(event);
          if (found != null) {
            return Optional.of(found);
          }
          decoder.accept(event);
        }
      }
      return Optional.empty();
    }
  }

  private record Statements(Consumer<LoggedStatement> each) implements BinlogListener {
    @Override
    public void begin(Commit commit) {}

    @Override
    public void openedTogether(List<TableMap> tables) {}

    @Override
    public void serverCrashed() {}

    @Override
    public boolean wants(TableName table) {
      return false;
    }

    @Override
    public void rows(RowsEvent event) {}

    @Override
    public void statement(LoggedStatement statement) {
      each.accept(statement);
    }

    @Override
    public void rowsUnknown(TableName table, String reason) {}

    @Override
    public void allRowsUnknown(String reason) {}
  }
}
