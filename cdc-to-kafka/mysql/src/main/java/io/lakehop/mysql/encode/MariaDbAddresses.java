package io.lakehop.mysql.encode;

import io.lakehop.mysql.binlog.ByteReader;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints MariaDB's INET4 and INET6 values as its SELECT does. */
final class MariaDbAddresses {
  private static final int GROUPS = 8;

  private MariaDbAddresses() {}

  static String inet4(byte[] bytes) {
    return IntStream.range(bytes.length - 4, bytes.length)
        .mapToObj(at -> Integer.toString(bytes[at] & 0xFF))
        .collect(Collectors.joining("."));
  }

  /** The first longest run of zero groups becomes {@code ::}, even if it is a single group. */
  static String inet6(byte[] bytes) {
    List<String> groups =
        IntStream.range(0, GROUPS)
            .mapToObj(i -> Long.toHexString(ByteReader.big(bytes, 2 * i, 2)))
            .toList();
    int gapStart = 0;
    int gapLength = 0;
    int run = 0;
    for (int i = 0; i < GROUPS; i++) {
      run = groups.get(i).equals("0") ? run + 1 : 0;
      if (run > gapLength) {
        gapLength = run;
        gapStart = i + 1 - run;
      }
    }
    if (gapLength == 0) {
      return String.join(":", groups);
    }
    if (gapStart == 0 && gapLength == 6) {
      return "::" + inet4(bytes);
    }
    if (gapStart == 0 && gapLength == 5 && groups.get(5).equals("ffff")) {
      return "::ffff:" + inet4(bytes);
    }
    return String.join(":", groups.subList(0, gapStart))
        + "::"
        + String.join(":", groups.subList(gapStart + gapLength, GROUPS));
  }
}
