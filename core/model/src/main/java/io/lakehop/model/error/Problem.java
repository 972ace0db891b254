package io.lakehop.model.error;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.ShellQuoting;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;

/**
 * Why rows do not arrive. Code decides by the {@code code} and the {@code arguments}, and only
 * people read the {@code message}, which is also what stands for it in JSON.
 *
 * @param message the cause and the fix, in sentences
 */
public record Problem(ProblemCode code, @JsonValue String message, Map<String, String> arguments)
    implements Serializable {
  /** The argument that says where a replay starts, as {@code --from} takes it. */
  public static final String FROM = "from";

  /** The argument that says why a changelog has missed changes, as a clause. */
  public static final String REASON = "reason";

  @JsonCreator(mode = JsonCreator.Mode.PROPERTIES)
  public Problem {
    arguments = Map.copyOf(arguments);
  }

  public Problem(ProblemCode code, String message) {
    this(code, message, Map.of());
  }

  /** What any failure means for a job. */
  public static Problem ofJob(Throwable failure) {
    return LakehopException.within(failure)
        .map(LakehopException::problem)
        .orElseGet(
            () ->
                new Problem(
                    ProblemCode.JOB_FAILED,
                    "%s: %s. Its log has the details."
                        .formatted(
                            Causes.root(failure).getClass().getSimpleName(),
                            Causes.summary(failure))));
  }

  public Problem withMessage(String other) {
    return new Problem(code, other, arguments);
  }

  /** The command that mends this problem of a table, if one does. */
  public Optional<String> command(TableName table) {
    String from = "--from " + ShellQuoting.word(arguments.getOrDefault(FROM, "earliest"));
    return switch (code.remedy()) {
      case NONE, CHECK -> command();
      case RESYNC -> Optional.of(table.commandLine("resync", ""));
      case REBUILD -> Optional.of(table.commandLine("resync", "--rebuild"));
      case REPLAY -> Optional.of(table.commandLine("replay", from));
      case REPLAY_PAST_GAP -> Optional.of(table.commandLine("replay", from + " --accept-gap"));
    };
  }

  /** The command that tells more of a server's problem, if one does. */
  public Optional<String> command() {
    return Optional.of("lakehop check").filter(any -> code.remedy() == ProblemCode.Remedy.CHECK);
  }
}
