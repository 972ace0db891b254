package io.lakehop.cdc.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.debezium.antlr.CaseChangingCharStream;
import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.lakehop.contract.wire.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/**
 * What a statement in the binlog may have done, and to which tables. Where it is not sure, it says
 * more. Names are matched in any letter case, since the worst outcome of that is a needless read.
 */
public record StatementEffect(Kind kind, Predicate<TableName> touches) {
  private static final StatementEffect NONE = new StatementEffect(Kind.NONE, table -> false);
  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;
  private static final Pattern LEAD =
      Pattern.compile(
          "(?:\\s++|/\\*M?!\\d*+|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+|SET\\s+STATEMENT\\s.*?\\sFOR\\s)*+",
          FLAGS);
  private static final Pattern VERSIONED_COMMENT = Pattern.compile("/\\*M?!\\d*+(.*?)\\*/", FLAGS);
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?:GRANT|REVOKE|FLUSH|ANALYZE|OPTIMIZE|SET|INSTALL|UNINSTALL"
              + "|(?:CREATE|ALTER)\\s+(?:DATABASE|SCHEMA)"
              + "|(?:CREATE(?:\\s+OR\\s+REPLACE)?|ALTER|DROP|RENAME)\\s+(?:TEMPORARY|USER|ROLE|VIEW|TRIGGER"
              + "|PROCEDURE|FUNCTION|AGGREGATE|EVENT|DEFINER|ALGORITHM|SQL|SERVER|INSTANCE|SEQUENCE|PACKAGE))\\b",
          FLAGS);
  private static final Pattern DEFINITION =
      Pattern.compile("(?:CREATE|ALTER|DROP|RENAME|TRUNCATE|REPAIR)\\b", FLAGS);
  private static final Pattern WHOLE_DATABASE =
      Pattern.compile("(?:DROP|CREATE\\s+OR\\s+REPLACE)\\s+(?:DATABASE|SCHEMA)\\b", FLAGS);
  private static final Set<Class<?>> KEEP_ROWS =
      Set.of(
          MySqlParser.AlterByAddIndexContext.class,
          MySqlParser.AlterByAddUniqueKeyContext.class,
          MySqlParser.AlterByAddSpecialIndexContext.class,
          MySqlParser.AlterByAddForeignKeyContext.class,
          MySqlParser.AlterByAddCheckTableConstraintContext.class,
          MySqlParser.AlterByDropIndexContext.class,
          MySqlParser.AlterByRenameIndexContext.class,
          MySqlParser.AlterByAlterIndexVisibilityContext.class,
          MySqlParser.AlterByChangeDefaultContext.class,
          MySqlParser.AlterByDisableKeysContext.class,
          MySqlParser.AlterByEnableKeysContext.class,
          MySqlParser.AlterBySetAlgorithmContext.class,
          MySqlParser.AlterByLockContext.class,
          MySqlParser.AlterByForceContext.class,
          MySqlParser.AlterByTableOptionContext.class,
          MySqlParser.AlterByAddPartitionContext.class);

  /** How far a statement goes. */
  public enum Kind {
    NONE,
    /** It changes neither the columns nor the rows of a table that exists. */
    INDEXES,
    /** It may change anything about a table, including whether it exists. */
    DEFINITION,
    /** It writes rows, and was logged in their place. */
    WRITE
  }

  public static StatementEffect of(String database, String sql) {
    Matcher lead = LEAD.matcher(sql);
    String statement = sql.substring(lead.lookingAt() ? lead.end() : 0);
    if (statement.isEmpty() || HARMLESS.matcher(statement).lookingAt()) {
      return NONE;
    }
    Predicate<String> mentions = mentionsIn(sql);
    Predicate<TableName> inNamedDatabase =
        table -> table.database().equalsIgnoreCase(database) || mentions.test(table.database());
    if (!DEFINITION.matcher(statement).lookingAt()) {
      // Through triggers, views and functions, it can write to tables that it does not name.
      return new StatementEffect(Kind.WRITE, inNamedDatabase);
    }
    if (WHOLE_DATABASE.matcher(statement).lookingAt()) {
      return new StatementEffect(Kind.DEFINITION, table -> mentions.test(table.database()));
    }
    return parse(database, sql)
        .orElseGet(
            () ->
                new StatementEffect(
                    Kind.DEFINITION, inNamedDatabase.and(table -> mentions.test(table.table()))));
  }

  /** Text from a client that did not speak UTF-8 could be any name that is not ASCII. */
  private static Predicate<String> mentionsIn(String sql) {
    String text = sql.replaceAll("/\\*M?!\\d+", " ").toLowerCase(Locale.ROOT).replace("``", "`");
    boolean garbled = isGarbled(sql);
    return name -> {
      String word = name.toLowerCase(Locale.ROOT);
      for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
        if (!isInWord(text, at - 1) && !isInWord(text, at + word.length())) {
          return true;
        }
      }
      return garbled && !US_ASCII.newEncoder().canEncode(name);
    };
  }

  private static boolean isGarbled(String sql) {
    return sql.indexOf('\uFFFD') >= 0;
  }

  private static boolean isInWord(String text, int at) {
    return at >= 0
        && at < text.length()
        && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_');
  }

  private static Optional<StatementEffect> parse(String database, String sql) {
    String plain = VERSIONED_COMMENT.matcher(sql).replaceAll(" $1 ");
    MySqlLexer lexer =
        new MySqlLexer(new CaseChangingCharStream(CharStreams.fromString(plain), true));
    lexer.removeErrorListeners();
    MySqlParser parser = new MySqlParser(new CommonTokenStream(lexer));
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    MySqlParser.DdlStatementContext ddl;
    try {
      ddl = parser.ddlStatement();
    } catch (ParseCancellationException e) {
      return Optional.empty();
    }
    int next = parser.getCurrentToken().getType();
    if (isGarbled(sql) || (next != Token.EOF && next != MySqlLexer.SEMI)) {
      return Optional.empty();
    }
    if (ddl.createTable() != null) {
      // Applications run CREATE TABLE IF NOT EXISTS at each start, which leaves a table as it is.
      boolean onlyIfNew =
          ddl.createTable().getRuleContext(MySqlParser.IfNotExistsContext.class, 0) != null;
      return effect(
          onlyIfNew ? Kind.INDEXES : Kind.DEFINITION,
          database,
          ddl.createTable().getRuleContext(MySqlParser.TableNameContext.class, 0));
    }
    if (ddl.createIndex() != null) {
      return effect(Kind.INDEXES, database, ddl.createIndex().tableName());
    }
    if (ddl.dropIndex() != null) {
      return effect(Kind.INDEXES, database, ddl.dropIndex().tableName());
    }
    MySqlParser.AlterTableContext alter = ddl.alterTable();
    if (alter == null
        || alter.alterSpecification().stream().anyMatch(StatementEffect::involvesAnotherTable)) {
      return Optional.empty();
    }
    boolean keepsRows =
        alter.IGNORE() == null
            && !plain.toUpperCase(Locale.ROOT).contains("BLACKHOLE")
            && alter.alterSpecification().stream()
                .allMatch(part -> KEEP_ROWS.contains(part.getClass()));
    return effect(keepsRows ? Kind.INDEXES : Kind.DEFINITION, database, alter.tableName());
  }

  private static boolean involvesAnotherTable(MySqlParser.AlterSpecificationContext part) {
    return part instanceof MySqlParser.AlterByRenameContext
        || part instanceof MySqlParser.AlterByExchangePartitionContext;
  }

  private static Optional<StatementEffect> effect(
      Kind kind, String database, ParserRuleContext name) {
    List<String> parts = new ArrayList<>();
    for (var child : name.getChild(MySqlParser.FullIdContext.class, 0).children) {
      String text = child.getText().replaceFirst("^\\.", "");
      if (!text.isEmpty()) {
        boolean quoted = text.startsWith("`") || text.startsWith("\"");
        parts.add(quoted ? text.substring(1, text.length() - 1).replace("``", "`") : text);
      }
    }
    String inDatabase = parts.size() == 1 ? database : parts.get(0);
    String table = parts.get(parts.size() - 1);
    return Optional.of(
        new StatementEffect(
            kind,
            other ->
                other.database().equalsIgnoreCase(inDatabase)
                    && other.table().equalsIgnoreCase(table)));
  }
}
