package io.lakehop.mysql.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a generated column's value depends on besides its row. A function that is not listed
 * here is assumed to depend on the session or the clock.
 */
final class GeneratedColumns {
  /** Splits an expression, as the servers print it, into columns, strings, calls and symbols. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<epoch>unix_timestamp\\((?=`(?:[^`]|``)*+`\\)))?`(?<column>(?:[^`]++|``)*+)`(?<nullTest> is (?:not )?null)?|'(?:[^'\\\\]++|\\\\.)*+'|(?<call>\\w++)\\(|\\w++|\\S",
          Pattern.DOTALL);

  /** The functions and operators that give the same result in every session. */
  private static final Set<String> EXACT =
      words(
          """
          abs ascii bin bit_count bit_length ceil ceiling char_length character_length coalesce concat
          concat_ws conv crc32 elt field find_in_set floor from_base64 greatest hex if ifnull inet6_aton
          inet6_ntoa inet_aton inet_ntoa instr isnull lcase least left length locate lower lpad ltrim
          md5 mid mod nullif oct octet_length ord point position quote regexp_instr regexp_like
          regexp_replace regexp_substr repeat replace reverse right round rpad rtrim sha sha1 sha2 sign
          soundex space strcmp substr substring substring_index to_base64 trim truncate ucase unhex
          upper bin_to_uuid uuid_to_bin is_uuid and or not in xor between like when then else case
          char binary decimal signed unsigned cast convert""");

  /** The functions that may depend on sql_mode or precision, but not on the zone or the clock. */
  private static final Set<String> BY_SETTINGS =
      words(
          """
          acos adddate addtime convert_tz asin atan atan2 cos cot date date_add date_format date_sub datediff
          datetime day dayname dayofmonth dayofweek dayofyear degrees exp export_set extract format
          from_days hour insert interval is_ipv4 is_ipv6 last_day linestring ln log log10 log2 make_set
          makedate maketime microsecond minute month monthname natural_sort_key period_add period_diff
          pi polygon pow power quarter radians sec_to_time second sin sqrt str_to_date subdate subtime
          tan time time_format time_to_sec timediff timestamp timestampadd timestampdiff to_days
          to_seconds week weekday weekofyear weight_string year yearweek column_get column_json
          extractvalue aes_encrypt aes_decrypt compress uncompress float double srid x y""");

  private static final Set<String> SIGNS_BY_SETTINGS =
      Set.of("/", "-", "date", "datetime", "time", "interval");

  /** The functions that add no date to a TIME. Any other may add today's date. */
  private static final Set<String> OF_TIMES =
      words("hour minute second microsecond time_to_sec timediff time_format concat concat_ws");

  /** The functions that may add today's date only to a TIME in their first argument. */
  private static final Set<String> ADDING_TIMES = words("timestamp addtime subtime");

  /** The functions that return a date only if they are given one. */
  private static final Set<String> DATELESS =
      words("addtime subtime interval time sec_to_time maketime");

  /** Day and month names depend on the session's locale, and a bare WEEK on its week format. */
  private static final Pattern BY_LOCALE =
      Pattern.compile(
          "\\b(dayname|monthname)\\(|\\bdate_format\\(.*%[abMW]|\\bweek\\((?:[^(),]|\\([^()]*\\))*+\\)",
          Pattern.DOTALL);

  private static final Pattern JSON_OR_SPATIAL = Pattern.compile("(json|st)_\\w+|mbr\\w+");

  private final Map<String, Source> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** In ascending order of what a value depends on. */
  private enum Dependence {
    ROW,
    SETTINGS,
    SESSION_OR_CLOCK
  }

  /** A column, whose expression is empty unless it is generated. */
  record Source(Column column, String expression, boolean isVirtual) {
    MySqlType.Family family() {
      return MySqlType.of(column).family();
    }
  }

  /** MySQL escapes an expression once more than MariaDB. */
  GeneratedColumns(List<Source> all, boolean mariaDb) {
    for (Source each : all) {
      String expression = mariaDb ? each.expression : each.expression.replaceAll("\\\\(.)", "$1");
      columns.put(each.column.name(), new Source(each.column, expression, each.isVirtual));
    }
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+"));
  }

  /** The stored columns that may get other values when another session recomputes them. */
  List<String> recomputed() {
    Map<String, Dependence> known = new HashMap<>();
    return columns.values().stream()
        .filter(
            each ->
                !each.isVirtual && !each.expression.isEmpty() && of(each, known) != Dependence.ROW)
        .map(each -> each.column.name())
        .toList();
  }

  /** Throws if a virtual column is sent whose value depends on the session or the clock. */
  void check(TableSchema sent) {
    Map<String, Dependence> known = new HashMap<>();
    List<String> unsteady = new ArrayList<>();
    for (Column column : sent.columns()) {
      Source source = requireNonNull(columns.get(column.name()));
      if (source.isVirtual
          && column.mask() != Mask.NULL
          && of(source, known) == Dependence.SESSION_OR_CLOCK) {
        unsteady.add(column.name());
      }
    }
    if (!unsteady.isEmpty()) {
      throw new TableProblem(
          ProblemCode.UNSUPPORTED_TABLE,
          "Virtual column %s may depend on the time zone, the clock or the session, so the binlog and a SELECT can give it different values. Leave it out with `tables: {%s: {columns: {exclude: %s}}}` in the config and restart. Or drop it and add it again as STORED in one ALTER, which the server allows for some expressions."
              .formatted(String.join(" and ", unsteady), sent.table(), unsteady));
    }
  }

  private Dependence of(Source generated, Map<String, Dependence> known) {
    Dependence most = known.get(generated.column.name());
    if (most != null) {
      return most;
    }
    most = Dependence.ROW;
    known.put(generated.column.name(), most);
    for (Matcher token = TOKEN.matcher(generated.expression); token.find(); ) {
      Source read = columnOf(token);
      boolean isEpoch = token.group("epoch") != null;
      Dependence part;
      if (isEpoch && (read == null || read.family() != MySqlType.Family.TIMESTAMP)) {
        part = Dependence.SESSION_OR_CLOCK;
      } else {
        part =
            read == null
                ? ofWord(token)
                : ofColumn(read, isEpoch || token.group("nullTest") != null, known);
      }
      most = Collections.max(List.of(most, part));
    }
    most =
        generated.family() == MySqlType.Family.TIMESTAMP
                || mayUseTodaysDate(generated)
                || BY_LOCALE.matcher(generated.expression).find()
            ? Dependence.SESSION_OR_CLOCK
            : most;
    known.put(generated.column.name(), most);
    return most;
  }

  private @Nullable Source columnOf(Matcher token) {
    return token.group("column") == null
        ? null
        : columns.get(token.group("column").replace("``", "`"));
  }

  /** Whether a bare TIME meets dates in the expression, and so may be given today's date. */
  private boolean mayUseTodaysDate(Source generated) {
    boolean hasDate = generated.family().canBeZeroDate();
    boolean hasBareTime = false;
    Deque<String> calls = new ArrayDeque<>(List.of(""));
    String previous = "";
    for (Matcher token = TOKEN.matcher(generated.expression);
        token.find();
        previous = token.group()) {
      String word = requireNonNullElse(token.group("call"), token.group()).toLowerCase(Locale.ROOT);
      Source read = columnOf(token);
      if (read != null && read.family() == MySqlType.Family.TIME) {
        hasBareTime |=
            token.group("nullTest") == null
                && !OF_TIMES.contains(calls.getFirst())
                && !(ADDING_TIMES.contains(calls.getFirst()) && previous.equals(","));
      }
      hasDate |=
          read != null
              ? read.family().canBeZeroDate()
              : BY_SETTINGS.contains(word) && !OF_TIMES.contains(word) && !DATELESS.contains(word);
      if (token.group().endsWith("(")) {
        calls.push(word);
      } else if (word.equals(")") && calls.size() > 1) {
        calls.pop();
      }
    }
    return hasDate && hasBareTime;
  }

  /** {@code isExactUse} means that only IS NULL or UNIX_TIMESTAMP is applied to the column. */
  private Dependence ofColumn(Source read, boolean isExactUse, Map<String, Dependence> known) {
    MySqlType type = MySqlType.of(read.column);
    Dependence byType =
        switch (type.family()) {
          case TIMESTAMP -> isExactUse ? Dependence.ROW : Dependence.SESSION_OR_CLOCK;
          case DATE, DATETIME, TIME -> isExactUse ? Dependence.ROW : Dependence.SETTINGS;
          case TEXT -> type.name().equals("char") ? Dependence.SETTINGS : Dependence.ROW;
          case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL, FLOAT -> Dependence.ROW;
          case DOUBLE, ENUM, SET, JSON, UUID, INET4, INET6, PADDED_BYTES, BYTES -> Dependence.ROW;
        };
    if (read.expression.isEmpty()) {
      return byType;
    }
    // A stored column's value is fixed in the row, until a table copy recomputes it.
    Dependence inherited = of(read, known);
    return Collections.max(
        List.of(
            byType,
            read.isVirtual ? inherited : Collections.min(List.of(inherited, Dependence.SETTINGS))));
  }

  private static Dependence ofWord(Matcher token) {
    String call = token.group("call");
    if (call == null) {
      String word = token.group().toLowerCase(Locale.ROOT);
      return word.equals("@") || word.startsWith("current_")
          ? Dependence.SESSION_OR_CLOCK
          : SIGNS_BY_SETTINGS.contains(word) ? Dependence.SETTINGS : Dependence.ROW;
    }
    String name = call.toLowerCase(Locale.ROOT);
    return EXACT.contains(name) || JSON_OR_SPATIAL.matcher(name).matches()
        ? Dependence.ROW
        : BY_SETTINGS.contains(name) ? Dependence.SETTINGS : Dependence.SESSION_OR_CLOCK;
  }
}
