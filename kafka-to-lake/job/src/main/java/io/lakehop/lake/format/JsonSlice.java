package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Where an object or an array stands in its record. */
final class JsonSlice {
  final byte[] bytes;
  final int from;
  final int to;

  JsonSlice(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.from = from;
    this.to = to;
  }

  String text() {
    return new String(bytes, from, to - from, UTF_8);
  }
}
