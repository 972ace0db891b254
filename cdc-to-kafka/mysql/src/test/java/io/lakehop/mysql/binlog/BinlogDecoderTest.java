package io.lakehop.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.ResumePoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class BinlogDecoderTest {
  private static final BinlogPosition START = BinlogPosition.startOf("binlog.000001");

  private static byte[] event(int type, int flags) {
    return event(type, flags, 100, BinlogDecoder.HEADER_BYTES);
  }

  private static byte[] event(int type, int flags, long end, int size) {
    return ByteBuffer.allocate(size)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(4, (byte) type)
        .putInt(13, (int) end)
        .put(17, (byte) flags)
        .array();
  }

  /** MariaDB 11.4 gives no position in the events within a transaction. */
  @Test
  void anEndThatWrappedPast4GiBIsNoPlaceToResumeEvenAboveItsStart() {
    BinlogPosition start = new BinlogPosition(START.file(), 1000);
    BinlogDecoder decoder = new BinlogDecoder(ResumePoint.at("", start, null), null);
    byte[] megabyte = event(99, 0x80, 0, 1 << 20);
    for (int i = 0; i < 4096; i++) {
      decoder.accept(megabyte);
    }
    decoder.accept(event(99, 0x80, (1L << 32) + 5000, 4000));
    assertThat(decoder.position()).isEqualTo(start);
    assertThat(decoder.isBetweenTransactions()).isFalse();
  }

  @Test
  void theStartOfEncryptionThatMariaDbSendsAgainIsNoWrap() {
    BinlogDecoder decoder =
        new BinlogDecoder(ResumePoint.at("", new BinlogPosition(START.file(), 876), null), null);
    decoder.accept(event(164, 0, 0, 40));
    decoder.accept(event(99, 0x80, 918, 42));
    assertThat(decoder.position().offset()).isEqualTo(918);
  }

  @Test
  void anUnknownEventStopsTheReaderBeforeItUnlessItSaysThatItCanBeIgnored() {
    BinlogDecoder decoder = new BinlogDecoder(ResumePoint.at("", START, null), null);
    assertThatThrownBy(() -> decoder.accept(event(99, 0)))
        .hasMessageContaining("event of type 99 after " + START);
    assertThat(decoder.position()).isEqualTo(START);
    decoder.accept(event(99, 0x80));
    assertThat(decoder.position().offset()).isEqualTo(100);
  }
}
