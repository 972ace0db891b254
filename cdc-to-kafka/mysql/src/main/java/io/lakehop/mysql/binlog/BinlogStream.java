package io.lakehop.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.connect.TlsHandshake;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A binlog connection, whose thread only copies raw events into a queue of bounded size.
 *
 * <p>The client library's own decoding is bypassed, since it skips events that it fails on. The
 * stream never reconnects: a break fails the job, which resumes from the position stored in Kafka.
 */
public final class BinlogStream implements AutoCloseable {
  private static final int QUEUE_BYTES = 16 << 20;
  private static final int HEARTBEAT_MILLIS = 2_000;
  private static final int TIMEOUT_MILLIS = 60_000;
  private static final int CANNOT_READ_BINLOG = 1236;
  private static final int SAME_SERVER_ID = 4052;

  private final MySqlConfig config;
  private final long serverId;
  private final TlsHandshake handshake;
  private final Runnable wake;
  private final Socket socket;
  private final Queue<byte[]> events = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(QUEUE_BYTES);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final Thread thread;
  private int taken;

  /** Counts events. It is set lazily, to spare each event a memory fence. */
  private final AtomicLong received = new AtomicLong();

  private long receivedWhenAsked = -1;
  private long heardAt;

  /**
   * Starts reading.
   *
   * @param serverId 0 to stop at the binlog's end
   * @param wake runs whenever {@link #poll} has something new to give
   */
  public BinlogStream(MySqlConfig config, long serverId, BinlogPosition from, Runnable wake) {
    this(config, serverId, from, wake, new ClearPasswordGuard(config.password()));
  }

  BinlogStream(
      MySqlConfig config, long serverId, BinlogPosition from, Runnable wake, Socket socket) {
    this.socket = socket;
    this.serverId = serverId;
    this.handshake = new TlsHandshake(config);
    this.config = config;
    this.wake = wake;
    BinaryLogClient client = new Client(config);
    client.setBinlogFilename(from.file());
    client.setBinlogPosition(from.offset());
    client.setServerId(serverId);
    client.setBlocking(serverId != 0);
    client.setKeepAlive(false);
    client.setSSLMode(
        switch (config.tls().level()) {
          case DISABLED -> SSLMode.DISABLED;
          case PREFERRED -> SSLMode.PREFERRED;
          case REQUIRED, VERIFY_CA, VERIFY_IDENTITY -> SSLMode.REQUIRED;
        });
    client.setSslSocketFactory(this::secure);
    client.setConnectTimeout(30_000);
    client.setHeartbeatInterval(HEARTBEAT_MILLIS);
    client.setEventDeserializer(new RawEvents());
    client.setSocketFactory(
        () -> {
          socket.setSoTimeout(TIMEOUT_MILLIS);
          return socket;
        });
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient source, Exception cause) {
            // The client wraps an Error, such as running out of memory, in an IOException.
            fail(cause.getCause() instanceof Error error ? error : cause);
          }

          /** The client would read on from the middle of an event of 16 MB or more. */
          @Override
          public void onEventDeserializationFailure(BinaryLogClient source, Exception cause) {
            fail(cause);
          }
        });
    this.thread = new Thread(() -> run(client), "binlog");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((ended, cause) -> fail(cause));
    thread.start();
  }

  private SSLSocket secure(Socket plain) {
    try {
      return handshake.secure(plain);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void run(BinaryLogClient client) {
    try {
      client.connect();
      fail(new EOFException("the server closed the binlog connection"));
    } catch (IOException e) {
      fail(e);
    }
  }

  private void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    wake.run();
  }

  /** The next event, or null if none is queued. Throws once a broken stream is drained. */
  public byte @Nullable [] poll() {
    Throwable cause = failure.get();
    byte[] event = events.poll();
    taken += event == null ? 0 : weight(event);
    // Release room in batches, or the reading thread would wake for every event.
    if (taken > QUEUE_BYTES / 4 || (taken > 0 && events.isEmpty())) {
      room.release(taken);
      taken = 0;
    }
    if (event == null && cause != null) {
      throw explain(cause);
    }
    return event;
  }

  /** How long the server has sent nothing, not even a heartbeat. Call it about once a second. */
  public Duration silence() {
    long count = received.get();
    if (count != receivedWhenAsked || !events.isEmpty()) {
      receivedWhenAsked = count;
      heardAt = System.nanoTime();
    }
    return Duration.ofNanos(System.nanoTime() - heardAt);
  }

  private static int weight(byte[] event) {
    return Math.min(QUEUE_BYTES, event.length + 64);
  }

  private RuntimeException explain(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    // Before TLS, the client throws a bare IOException only if the server does not offer TLS.
    if (handshake.isRequiredButUnused()
        && cause.getClass() == IOException.class
        && cause.getCause() == null) {
      return handshake.notOffered(cause);
    }
    SQLException asSql =
        cause instanceof ServerException refusal
            ? new SQLException(refusal.getMessage(), refusal.getSqlState(), refusal.getErrorCode())
            : new SQLException(cause.getMessage(), "08S01", cause);
    if (asSql.getErrorCode() == CANNOT_READ_BINLOG || asSql.getErrorCode() == SAME_SERVER_ID) {
      return LakehopException.setup(
          "MySQL at %s ended the binlog stream. If another copy of this pipeline or a replica uses server id %d, stop it or set mysql.server-id. Then start again. MySQL said: %s"
              .formatted(config.address(), serverId, cause.getMessage()),
          cause);
    }
    return MySqlErrors.explain(asSql, config.address(), config.user());
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class RawEvents extends EventDeserializer {
    private final Event nothing;

    RawEvents() {
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      this.nothing = new Event(header, null);
    }

    /** The client ignores most exceptions, so any failure here is reported as the end of input. */
    @Override
    public Event nextEvent(ByteArrayInputStream in) throws EOFException {
      if (failure.get() != null) {
        throw new EOFException();
      }
      try {
        byte[] header = in.read(BinlogDecoder.HEADER_BYTES);
        byte[] event =
            Arrays.copyOf(header, (int) ByteReader.little(header, BinlogDecoder.SIZE_AT, 4));
        in.fill(event, header.length, event.length - header.length);
        room.acquire(weight(event));
        received.lazySet(received.getPlain() + 1);
        events.add(event);
        wake.run();
        return nothing;
      } catch (IOException | InterruptedException | RuntimeException e) {
        fail(e);
        throw new EOFException();
      }
    }
  }

  /** The client names its logger after this class, so it logs under this package. */
  private static final class Client extends BinaryLogClient {
    Client(MySqlConfig config) {
      super(config.host(), config.port(), config.user(), config.password().reveal());
    }

    /** The server must not hang up while back pressure from Kafka stops the reading. */
    @Override
    protected void setupConnection() throws IOException {
      super.setupConnection();
      execute("SET net_write_timeout = 3600");
    }

    /** Without this capability, MariaDB rewrites the events that mark its transactions. */
    @Override
    protected void requestBinaryLogStreamMaria(long serverId) throws IOException {
      execute("SET @mariadb_slave_capability = 4");
      channel.write(new DumpBinaryLogCommand(serverId, getBinlogFilename(), getBinlogPosition()));
    }

    private void execute(String sql) throws IOException {
      channel.write(new QueryCommand(sql));
      checkError(channel.read());
    }
  }
}
