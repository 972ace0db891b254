package io.lakehop.cli.sql;

import io.lakehop.sql.session.Script;
import io.lakehop.sql.session.Session;
import java.io.IOException;
import java.util.Set;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The interactive SQL prompt, with line editing and history. It survives a failed statement. */
public final class Prompt {
  private static final Logger LOG = LoggerFactory.getLogger(Prompt.class);

  private Prompt() {}

  public static void run(Session session) throws IOException {
    System.err.println(
        "End each statement with ;  Try SHOW DATABASES;  Ctrl-C cancels a query, and Ctrl-D or EXIT leaves.");
    try (Terminal terminal = TerminalBuilder.builder().nativeSignals(false).build()) {
      LineReader reader =
          LineReaderBuilder.builder()
              .terminal(terminal)
              .parser(Prompt::parse)
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .variable(LineReader.SECONDARY_PROMPT_PATTERN, "  -> ")
              .build();
      for (String text = read(reader); text != null; text = read(reader)) {
        for (Script.Statement statement : Script.split(text)) {
          if (isExit(statement)) {
            return;
          }
          if (!run(session, statement)) {
            break;
          }
        }
      }
    }
  }

  private static boolean run(Session session, Script.Statement statement) {
    try {
      return session.run(statement) && session.awaitWrites();
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      LOG.warn("A statement failed", e);
      System.err.println("error: " + Session.explain(e));
      return false;
    }
  }

  private static @Nullable String read(LineReader reader) {
    try {
      return reader.readLine("sql> ");
    } catch (UserInterruptException e) {
      return "";
    } catch (EndOfFileException e) {
      return null;
    }
  }

  private static boolean isExit(Script.Statement statement) {
    return Set.of("EXIT", "QUIT").contains(statement.words());
  }

  /** Makes Enter start a continuation line until the statement has its semicolon. */
  private static ParsedLine parse(String text, int cursor, Parser.ParseContext context) {
    if (context == Parser.ParseContext.ACCEPT_LINE
        && Script.split(text).stream()
            .anyMatch(statement -> !statement.isEnded() && !isExit(statement))) {
      throw new EOFError(-1, -1, "The statement has no semicolon yet");
    }
    return new DefaultParser()
        .escapeChars(new char[0])
        .parse(text, cursor, Parser.ParseContext.COMPLETE);
  }
}
