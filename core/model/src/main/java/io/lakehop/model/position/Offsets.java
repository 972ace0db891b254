package io.lakehop.model.position;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists of one offset per partition. A partition missing from a list is at offset 0. */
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

  /** How many offsets {@code to} is ahead, summed over the partitions where it is ahead. */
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

  /** Formats offsets as {@code 0:12,1:40}. */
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
