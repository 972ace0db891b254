package io.lakehop.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import picocli.CommandLine;

record Outcome(int exitCode, String out, String err) {
  static Outcome ofLoad(List<String> words) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        new CommandLine(new LoadCommand())
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(words.toArray(String[]::new));
    return new Outcome(exitCode, out.toString(), err.toString());
  }

  static void assertFailsInOneLine(Outcome outcome, int exitCode, String message) {
    assertThat(outcome.err().lines()).singleElement().asString().contains(message);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.exitCode()).isEqualTo(exitCode);
  }
}
