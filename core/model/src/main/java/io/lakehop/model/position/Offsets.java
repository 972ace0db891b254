package io.lakehop.model.position;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists of one offset for each partition. A partition that a list lacks was added later, at 0. */
public final class Offsets {
  private Offsets() {}

  public static long of(List<Long> offsets, int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  public static List<Long> padded(List<Long> offsets, int partitions) {
    return IntStream.range(0, Math.max(partitions, offsets.size()))
        .mapToObj(partition -> of(offsets, partition))
        .toList();
  }

  /** The offsets that lie ahead, in the partitions that have any. */
  public static long between(List<Long> from, List<Long> to) {
    return IntStream.range(0, to.size())
        .mapToLong(partition -> Math.max(0, to.get(partition) - of(from, partition)))
        .sum();
  }

  /** The later offset of each partition. */
  public static List<Long> furthest(List<Long> some, List<Long> others) {
    return IntStream.range(0, Math.max(some.size(), others.size()))
        .mapToObj(partition -> Math.max(of(some, partition), of(others, partition)))
        .toList();
  }

  /** As {@code 0:12,1:40}. */
  public static String format(List<Long> offsets) {
    return IntStream.range(0, offsets.size())
        .mapToObj(partition -> partition + ":" + offsets.get(partition))
        .collect(Collectors.joining(","));
  }

  /** Reads what {@link #format} wrote. */
  public static List<Long> parse(String text) {
    return Stream.of(text.split(","))
        .map(entry -> Long.parseLong(entry.substring(entry.indexOf(':') + 1)))
        .toList();
  }
}
