package io.lakehop.model.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** Lists of one offset per partition. A partition missing from a list is at offset 0. */
public final class Offsets {
  private static final int MOST_UNPACKED = 256;
  private static final String PACKED = "zlib:";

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

  /** Like {@link #format}, but short for a long list, since each snapshot of a table stores it. */
  public static String pack(List<Long> offsets) {
    if (offsets.size() <= MOST_UNPACKED) {
      return format(offsets);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(bytes)) {
      out.write(
          offsets.stream().map(String::valueOf).collect(Collectors.joining(",")).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return PACKED + Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** Reads what {@link #format} or {@link #pack} wrote. */
  public static List<Long> parse(String text) {
    if (text.startsWith(PACKED)) {
      byte[] bytes = Base64.getDecoder().decode(text.substring(PACKED.length()));
      try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(bytes))) {
        return parse(new String(in.readAllBytes(), UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    return Stream.of(text.split(","))
        .map(entry -> Long.parseLong(entry.substring(entry.indexOf(':') + 1)))
        .toList();
  }
}
