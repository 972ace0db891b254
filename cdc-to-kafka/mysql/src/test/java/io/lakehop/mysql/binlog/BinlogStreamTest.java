package io.lakehop.mysql.binlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.Fixtures;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins what Lakehop relies on in the binlog client, over a socket that only plays a script. */
@Timeout(60)
class BinlogStreamTest {
  private static final int LARGEST_PACKET = 0xFF_FFFF;
  private static final byte[] OK = {0, 0, 0, 2, 0, 0, 0};
  private static final byte[] END = {(byte) 0xFE, 0, 0, 2, 0};

  private static final Logger CLIENT_LOG = Logger.getLogger(BinlogStream.class.getPackageName());

  private final List<InputStream> script = new ArrayList<>();
  private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
  private final List<byte[]> received = new ArrayList<>();

  @BeforeAll
  static void silenceTheClient() {
    CLIENT_LOG.setLevel(Level.WARNING);
  }

  @ParameterizedTest
  @CsvSource({
    "8.4.2, 7, ''",
    "5.7.44-log, 0, ''",
    "5.5.5-10.11.6-MariaDB, 7, SET @mariadb_slave_capability = 4"
  })
  void asksForChecksumsHeartbeatsAndPatienceAndThenForThePosition(
      String version, int serverId, String extra) {
    logIn(version);
    packet(1, END);

    Throwable end = read(serverId, "");

    List<String> commands = commands();
    assertThat(String.join("\n", commands.subList(1, commands.size() - 1)).replace("\3", ""))
        .isEqualTo(
            ("""
        show global variables like 'binlog_checksum'
        set @master_binlog_checksum= @@global.binlog_checksum
        select @@server_id
        set @master_heartbeat_period=2000000000
        SET net_write_timeout = 3600
        """
                    + extra)
                .strip());
    assertThat(commands)
        .last()
        .as("COM_BINLOG_DUMP, the offset, no flags, the server id and the file")
        .isEqualTo("\22" + "d\0\0\0" + "\0\0" + (char) serverId + "\0\0\0" + "binlog.000002");
    assertThat(end)
        .isInstanceOfSatisfying(
            LakehopException.class,
            e -> assertThat(e.fault()).isEqualTo(LakehopException.Fault.OUTAGE));
  }

  @ParameterizedTest
  @ValueSource(ints = {LARGEST_PACKET - 2, LARGEST_PACKET - 1, LARGEST_PACKET + 5})
  void anEventOfSeveralPacketsArrivesWhole(int size) {
    logIn("8.4.2");
    byte[] large = event(size);
    event(30);

    read(7, "");

    assertThat(received.stream().map(event -> event.length)).containsExactly(size, 30);
    assertThat(Arrays.mismatch(received.get(0), large)).isEqualTo(-1);
  }

  @Test
  void aTimeoutWithinALargeEventEndsTheStreamAndSkipsNothing() {
    logIn("8.4.2");
    event(LARGEST_PACKET + 5);
    script.set(
        script.size() - 1,
        failingOnce(
            () -> {
              throw new SocketTimeoutException("Read timed out");
            }));
    event(30);

    assertThat(read(7, "")).hasRootCauseInstanceOf(SocketTimeoutException.class);
    assertThat(received).isEmpty();
  }

  @Test
  void runningOutOfMemoryIsNotBlamedOnTheServer() {
    logIn("8.4.2");
    script.add(
        failingOnce(
            () -> {
              throw new OutOfMemoryError("Java heap space");
            }));

    assertThat(read(7, "")).isInstanceOf(OutOfMemoryError.class);
  }

  @ParameterizedTest
  @CsvSource({
    "1236, uses server id 7",
    "4052, uses server id 7",
    "1227, lacks a privilege",
    "1053, can't serve us now"
  })
  void theServersErrorFollowsTheEventsBeforeIt(int code, String advice) {
    logIn("8.4.2");
    event(30);
    packet(2, bytes("\377" + (char) (code & 0xFF) + (char) (code >> 8) + "#HY000No"));

    assertThat(read(7, "")).hasMessageContaining(advice);
    assertThat(received).hasSize(1);
  }

  @Test
  void aServerWithoutTlsGetsNoLoginIfTlsIsRequired() {
    logIn("8.4.2");

    assertThat(read(7, ", ssl: {mode: required}")).hasMessageContaining("does not offer TLS");
    assertThat(commands()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sha256_password", "client_ed25519"})
  void anAuthenticationPluginThatTheClientLacksIsNamed(String plugin) {
    greet("8.4.2");
    packet(2, bytes("\376" + plugin + "\0salt\0"));

    assertThat(read(7, "")).hasMessageEndingWith("unsupported authentication method: " + plugin);
  }

  @Test
  void thePasswordIsNeverSentUnencrypted() {
    greet("8.4.2");
    packet(2, bytes("\376mysql_clear_password\0"));

    assertThat(read(7, ", password: hush")).hasMessageEndingWith("mysql_clear_password");
    assertThat(sent.toString(ISO_8859_1)).doesNotContain("hush");
  }

  /** Reads until the stream ends, and returns what ended it. */
  private Throwable read(long serverId, String settings) {
    MySqlConfig config =
        Fixtures.config("host: 127.0.0.1, user: cdc" + settings, "").requireMysql();
    Semaphore news = new Semaphore(0);
    try (BinlogStream stream =
        new BinlogStream(
            config,
            serverId,
            new BinlogPosition("binlog.000002", 100),
            news::release,
            new Scripted(config))) {
      return catchThrowable(
          () -> {
            while (true) {
              news.acquire();
              for (byte[] event = stream.poll(); event != null; event = stream.poll()) {
                received.add(event);
              }
            }
          });
    }
  }

  private void greet(String version) {
    packet(
        0,
        bytes(
            "\12"
                + version
                + "\0\1\0\0\0saltsalt\0\0\2-\2\0"
                + "\0".repeat(13)
                + "saltsaltsalt\0mysql_native_password\0"));
  }

  /** Answers the login, and each query before the request for the binlog. */
  private void logIn(String version) {
    greet(version);
    packet(2, OK);
    result("\17binlog_checksum\5CRC32");
    packet(1, OK);
    result("\0011");
    for (int i = version.contains("MariaDB") ? 3 : 2; i > 0; i--) {
      packet(1, OK);
    }
  }

  private void result(String row) {
    packet(1, new byte[] {1});
    packet(2, END);
    packet(3, bytes(row));
    packet(4, END);
  }

  private byte[] event(int size) {
    byte[] payload = new byte[1 + size];
    payload[size] = 1;
    ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN).putInt(1 + BinlogDecoder.SIZE_AT, size);
    for (int from = 0; from <= payload.length; from += LARGEST_PACKET) {
      packet(1, Arrays.copyOfRange(payload, from, Math.min(payload.length, from + LARGEST_PACKET)));
    }
    return Arrays.copyOfRange(payload, 1, payload.length);
  }

  private void packet(int sequence, byte[] payload) {
    script.add(
        new ByteArrayInputStream(
            ByteBuffer.allocate(4 + payload.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(payload.length | sequence << 24)
                .put(payload)
                .array()));
  }

  private List<String> commands() {
    byte[] bytes = sent.toByteArray();
    List<String> commands = new ArrayList<>();
    for (int at = 0; at < bytes.length; ) {
      int length = (int) ByteReader.little(bytes, at, 3);
      commands.add(new String(bytes, at + 4, length, ISO_8859_1));
      at += 4 + length;
    }
    return commands;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  private interface Failure {
    void happen() throws IOException;
  }

  private static InputStream failingOnce(Failure failure) {
    return new InputStream() {
      private boolean failed;

      @Override
      public int read() throws IOException {
        if (!failed) {
          failed = true;
          failure.happen();
        }
        return -1;
      }
    };
  }

  private final class Scripted extends ClearPasswordGuard {
    Scripted(MySqlConfig config) {
      super(config.password());
    }

    @Override
    public void connect(SocketAddress address, int timeout) {}

    @Override
    public InputStream getInputStream() {
      return new SequenceInputStream(Collections.enumeration(script));
    }

    @Override
    OutputStream unguarded() {
      return sent;
    }
  }
}
