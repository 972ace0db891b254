package io.lakehop.model.state;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells those who have no {@code mysql} section which servers have control topics of their own.
 *
 * @param active the keys of {@code mysql.servers}
 * @param retired the keys that it had earlier
 */
public record Servers(List<String> active, List<String> retired) implements ControlRecord {
  public static final Servers NONE = new Servers(List.of(), List.of());

  public Stream<String> all() {
    return Stream.concat(active.stream(), retired.stream());
  }

  /** Null stands for the server of a config without {@code mysql.servers}. */
  public boolean isActive(@Nullable String server) {
    return server == null ? active.isEmpty() : active.contains(server);
  }

  public Servers with(List<String> names) {
    return new Servers(names, all().filter(name -> !names.contains(name)).toList());
  }
}
