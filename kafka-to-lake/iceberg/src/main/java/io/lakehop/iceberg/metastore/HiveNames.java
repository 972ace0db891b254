package io.lakehop.iceberg.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.utils.FileUtils;

/** Spells names and partition values in a way that Hive and its metastore accept. */
public final class HiveNames {
  /** The partition value that engines read as NULL. */
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final String STAND_IN = "__lakehop_";
  private static final int LONGEST_TABLE_NAME = 128;
  private static final int LONGEST_FOLDER_NAME = 240;

  private HiveNames() {}

  /**
   * Lower-cases a name. A non-ASCII letter becomes {@code u} and its code point, and any other
   * character that is no letter or digit becomes {@code _}.
   */
  public static String of(String name) {
    StringBuilder plain = new StringBuilder();
    name.codePoints()
        .map(Character::toLowerCase)
        .forEach(
            c -> {
              if (c < 0x80) {
                plain.append(Character.isLetterOrDigit(c) ? (char) c : '_');
              } else {
                plain.append(Character.isLetter(c) ? "u%04x".formatted(c) : "_");
              }
            });
    return plain.toString();
  }

  /** Like {@link #of}, but throws a {@link TableProblem} if too long for a table or a database. */
  public static String ofTable(String name) {
    String plain = of(name);
    if (plain.length() > LONGEST_TABLE_NAME) {
      throw new TableProblem(
          ProblemCode.UNFIT_NAME,
          "In Hive's spelling, %s has more than the %d characters that a metastore takes. Give the table another name in the config, with `name: database.table`, and restart."
              .formatted(name, LONGEST_TABLE_NAME));
    }
    return plain;
  }

  /**
   * The partition value for a text. It is a stand-in if Hive would read the text as NULL, if the
   * metastore's database would refuse it or confuse it with another, or if it can't name a folder.
   */
  public static String partitionValue(String level, String text) {
    if (text.isEmpty()) {
      return STAND_IN + "empty";
    }
    boolean fit =
        !text.equals(NULL)
            && !isStandIn(text)
            && !text.endsWith(" ")
            && text.chars().noneMatch(Character::isISOControl)
            && folderName(level, text).getBytes(UTF_8).length <= LONGEST_FOLDER_NAME;
    return fit ? text : standIn(text);
  }

  public static String standIn(String text) {
    return STAND_IN + UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
  }

  /** Escapes characters outside Latin-1 as JSON does, so that any metastore can store the text. */
  public static String inLatin1(String text) {
    return text.chars()
        .mapToObj(c -> c <= 0xff ? Character.toString(c) : "\\u%04x".formatted(c))
        .collect(Collectors.joining());
  }

  /** The temporary name of a table's successor, while that is being built. */
  public static String interim(String table) {
    return "lakehop_next_"
        + UUID.nameUUIDFromBytes(table.getBytes(UTF_8)).toString().replace("-", "");
  }

  public static boolean isStandIn(String value) {
    return value.startsWith(STAND_IN);
  }

  /** A partition's name in the metastore, which is also its usual path in the table's folder. */
  public static String partitionName(List<String> levels, List<String> values) {
    return FileUtils.makePartName(levels, values);
  }

  private static String folderName(String level, String value) {
    return partitionName(List.of(level), List.of(value));
  }
}
