package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.StreamColumn;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The readers that work on bytes must never differ from those that work on text. */
class PlainDecodingTest {
  private static final String COLUMNS =
      "k: string, i: int, l: bigint, d: 'decimal(6,2)', f: double, b: boolean, j: json, day: date, t: timestamp, z: timestamptz, ms: timestamp-millis, s: string";
  private static final byte[] NOISE = "0123456789-+.eE \t,\"\\:{}[]\r\nNuZT\0".getBytes(UTF_8);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      json | {"k":"é😀 and some more text","i":-12,"l":123456789012345678,"d":-1234.5,"f":1.5e3,"b":true,"j":7,"day":"2024-02-29","t":"0001-03-01 23:59:59.5","z":"2024-12-31T10:00:00.000001Z","ms":1704448800000,"s":"a\\"\\u00e9\\n"}
      json | { "S": "x", "other": -0.5, "i": "7", "d": 0.05, "l": null, "day": "1900-02-28" }
      csv  | key é,2147483647,-0,9999.99,-0.0,no,7,2000-02-29,1969-12-31 00:00:00,9999-12-31 23:59:59Z,0,\\N
      csv  | k,,,,,,,,,,,
      tsv  | k1,1,2,3,4,1,"x",2023-01-31,2023-04-30 01:02:03.456,2023-01-01 00:00:00Z,253402300799999,a "quoted" word
      """)
  void aRecordAndEveryDamageToItReadTheSameByEitherWay(String format, String sample)
      throws BadRecord {
    byte[] whole = (format.equals("tsv") ? sample.replace(',', '\t') : sample).getBytes(UTF_8);
    Decoding plain = Decoding.of(format, COLUMNS);
    Decoding any = Decoding.of(format, COLUMNS);
    Random random = new Random(1);
    int taken = 0;
    for (int attempt = 0; attempt < 20_000; attempt++) {
      byte[] record = damaged(whole, attempt == 0 ? 0 : 1 + random.nextInt(2), random);
      if (plain.decoder().fast.read(record, plain.row())) {
        taken++;
        List<Object[]> rows = any.decoder().rows(new TopicRecord(0, 0, 0, null, record, null));
        assertThat(rows).hasSize(1);
        assertThat(plain.values())
            .as(() -> new String(record, UTF_8))
            .isEqualTo(Arrays.asList(rows.get(0)));
      }
    }
    assertThat(taken).isBetween(100, 19_000);
  }

  private static byte[] damaged(byte[] whole, int times, Random random) {
    if (times == 0) {
      return whole;
    }
    int at = random.nextInt(whole.length);
    ByteBuffer record = ByteBuffer.allocate(whole.length + 1).put(whole, 0, at);
    if (random.nextInt(4) > 0) {
      record.put(
          random.nextInt(5) == 0 ? (byte) random.nextInt() : NOISE[random.nextInt(NOISE.length)]);
    }
    int rest = at + random.nextInt(2);
    record.put(whole, rest, whole.length - rest);
    return damaged(Arrays.copyOf(record.array(), record.position()), times - 1, random);
  }

  @Test
  void everyDayOfTenThousandYearsHasItsNumber() {
    StreamColumn column = StreamColumn.parse("day", "date");
    assertThat(
            LocalDate.of(0, 1, 1)
                .datesUntil(LocalDate.of(10_000, 1, 1), java.time.Period.ofDays(11))
                .filter(
                    day ->
                        !Integer.valueOf((int) day.toEpochDay())
                            .equals(
                                FastValueParser.read(
                                    column, day.toString().getBytes(UTF_8), 0, 10))))
        .isEmpty();
  }

  @Test
  void aCharacterIsValidExactlyIfJavaDecodesIt() {
    int[] edges = {0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0};
    for (int first = 0x80; first <= 0xFF; first++) {
      for (int second : edges) {
        for (int rest : edges) {
          byte[] bytes = {(byte) first, (byte) second, (byte) rest, (byte) rest};
          int length =
              IntStream.rangeClosed(1, 4)
                  .filter(end -> decodes(Arrays.copyOf(bytes, end)))
                  .findFirst()
                  .orElse(-1);
          assertThat(Utf8.skip(bytes, 0, 4)).as(HexFormat.of().formatHex(bytes)).isEqualTo(length);
        }
      }
    }
  }

  private static boolean decodes(byte[] bytes) {
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }
}
