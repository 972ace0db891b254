package io.lakehop.mysql.binlog;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A GTID set: ranges of transaction numbers for each source.
 *
 * <p>In MySQL a source is a server's UUID, with an optional tag. In MariaDB it is a domain and a
 * server id. MariaDB numbers a domain's transactions in order, so its GTID also stands for all
 * earlier ones of that source.
 */
public final class Gtids {

  private final SortedMap<String, NavigableMap<Long, Long>> sources = new TreeMap<>();

  public record Gtid(String source, long number) {}

  /** Reads a set as either server prints it. */
  public static Gtids parse(String text) {
    Gtids set = new Gtids();
    for (String entry : text.replaceAll("\\s", "").toLowerCase(Locale.ROOT).split(",", -1)) {
      String[] parts = entry.split(":", -1);
      if (parts.length == 1 && !entry.isEmpty()) {
        int dash = entry.lastIndexOf('-');
        set.add(new Gtid(entry.substring(0, dash), Long.parseLong(entry.substring(dash + 1))));
      }
      String source = parts[0];
      for (String part : List.of(parts).subList(1, parts.length)) {
        String[] ends = part.split("-", -1);
        if (Character.isDigit(part.charAt(0))) {
          set.add(source, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          source = parts[0] + ":" + part;
        }
      }
    }
    return set;
  }

  /** A MariaDB source has no colon, and is far shorter than a UUID. */
  private static boolean isMariaDb(String source) {
    return source.length() < 32;
  }

  void add(Gtid gtid) {
    add(gtid.source, isMariaDb(gtid.source) ? 1 : gtid.number, gtid.number);
  }

  void add(String source, long first, long last) {
    NavigableMap<Long, Long> ranges = sources.computeIfAbsent(source, none -> new TreeMap<>());
    Map.Entry<Long, Long> below = ranges.floorEntry(first);
    long from = below != null && below.getValue() >= first - 1 ? below.getKey() : first;
    if (ranges.higherKey(from) == null) {
      ranges.merge(from, last, Math::max);
      return;
    }
    NavigableMap<Long, Long> joined = ranges.subMap(from, true, last + 1, true);
    long to = joined.isEmpty() ? last : Math.max(last, joined.lastEntry().getValue());
    joined.clear();
    ranges.put(from, to);
  }

  public Gtids addAll(Gtids other) {
    other.sources.forEach(
        (source, ranges) -> ranges.forEach((first, last) -> add(source, first, last)));
    return this;
  }

  public boolean contains(Gtid gtid) {
    return contains(gtid.source, gtid.number, gtid.number);
  }

  private boolean contains(String source, long first, long last) {
    Map.Entry<Long, Long> range =
        sources.getOrDefault(source, Collections.emptyNavigableMap()).floorEntry(first);
    return range != null && range.getValue() >= last;
  }

  public boolean containsAll(Gtids other) {
    return other.sources.entrySet().stream()
        .allMatch(
            source ->
                source.getValue().entrySet().stream()
                    .allMatch(
                        range -> contains(source.getKey(), range.getKey(), range.getValue())));
  }

  public boolean sharesASourceWith(Gtids other) {
    return !Collections.disjoint(sources.keySet(), other.sources.keySet());
  }

  /** The last transaction of each of MariaDB's domains. */
  public Set<Gtid> lastOfEachDomain() {
    Map<String, Gtid> last = new HashMap<>();
    sources.forEach(
        (source, ranges) ->
            last.merge(
                source.substring(0, source.indexOf('-')),
                new Gtid(source, ranges.lastEntry().getValue()),
                (one, other) -> one.number > other.number ? one : other));
    return new HashSet<>(last.values());
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",");
    sources.forEach(
        (source, ranges) ->
            text.add(
                isMariaDb(source)
                    ? source + "-" + ranges.lastEntry().getValue()
                    : ranges.entrySet().stream()
                        .map(range -> ":" + range.getKey() + "-" + range.getValue())
                        .collect(Collectors.joining("", source, ""))));
    return text.toString();
  }
}
