package io.lakehop.cli;

import io.lakehop.model.text.Output;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The {@code --json} option that commands share. */
final class JsonOption {
  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  /** Prints the result as JSON, or else prints its text. */
  void print(Object result, Supplier<String> text) {
    if (json) {
      Output.json(result);
    } else {
      System.out.print(text.get());
    }
  }
}
