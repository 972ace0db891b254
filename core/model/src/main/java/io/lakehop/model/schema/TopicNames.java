package io.lakehop.model.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of a pipeline's topics. */
public final class TopicNames {
  private static final int MAX_LENGTH = 249;
  private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9_-]");

  private static final Pattern LEGAL =
      Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1," + MAX_LENGTH + "}");

  private TopicNames() {}

  /** Whether Kafka accepts the name for a topic. */
  public static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches();
  }

  /** The name under which hop 1 runs one of a pipeline's servers. */
  public static String pipelineOf(String pipeline, @Nullable String server) {
    return server == null ? pipeline : pipeline + "." + server;
  }

  public static String control(String pipeline) {
    return pipeline + ".control";
  }

  public static String cuts(String pipeline) {
    return pipeline + ".cuts";
  }

  /**
   * {@code NAME.db.table}, or {@code NAME.server.db.table}. A character that Kafka refuses, or a
   * dot, becomes {@code -uXXXX}.
   */
  public static String of(String pipeline, TableName table) {
    String name =
        pipelineOf(pipeline, table.server())
            + "."
            + escape(table.database())
            + "."
            + escape(table.table());
    if (name.length() <= MAX_LENGTH) {
      return name;
    }
    return endingInDigest(name);
  }

  /** The compacted copy of a changelog's rows. */
  public static String copyOf(String changelogTopic) {
    String name = changelogTopic + ".current-rows";
    return name.length() <= MAX_LENGTH ? name : endingInDigest(name);
  }

  /** The fallback name for a topic whose usual name collides with another topic's. */
  public static String spare(String usual) {
    return endingInDigest(usual + "-");
  }

  public static boolean isSpare(String name) {
    return name.matches(".*\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  }

  /** Two names collide in Kafka if they are equal in this form. */
  public static String collisionForm(String name) {
    return name.replace('.', '_');
  }

  private static String endingInDigest(String name) {
    String digest = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
    return name.substring(0, Math.min(name.length(), MAX_LENGTH - digest.length())) + digest;
  }

  private static String escape(String name) {
    return ILLEGAL
        .matcher(name)
        .replaceAll(found -> "-u%04x".formatted(found.group().codePointAt(0)));
  }
}
