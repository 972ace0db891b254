package io.lakehop.cdc.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.ResumePoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class BinlogDecoderTest {
  private static final BinlogPosition START = BinlogPosition.startOf("binlog.000001");

  private static byte[] event(int type, int flags) {
    return ByteBuffer.allocate(BinlogDecoder.HEADER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(4, (byte) type)
        .putInt(13, 100)
        .put(17, (byte) flags)
        .array();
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
