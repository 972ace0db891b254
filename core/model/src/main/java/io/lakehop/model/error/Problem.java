package io.lakehop.model.error;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.ShellQuoting;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Why rows do not arrive. Code decides by {@code code} and {@code arguments}, never by {@code
 * message}. In JSON a problem is written as its message alone.
 *
 * @param message the cause and the fix, in sentences
 */
public record Problem(ProblemCode code, @JsonValue String message, Map<String, String> arguments)
    implements Serializable {
  /** The argument that says where a replay starts, as {@code --from} takes it. */
  public static final String FROM = "from";

  /** The argument that says why a changelog has missed changes, as a clause. */
  public static final String REASON = "reason";

  /** The argument that names the shard whose problem a merged table shows. */
  private static final String SHARD = "shard";

  @JsonCreator(mode = JsonCreator.Mode.PROPERTIES)
  public Problem {
    arguments = Map.copyOf(arguments);
  }

  public Problem(ProblemCode code, String message) {
    this(code, message, Map.of());
  }

  /** Describes any failure of a job. One that Lakehop did not foresee is JOB_FAILED. */
  public static Problem ofJob(Throwable failure) {
    String type = Causes.root(failure).getClass().getSimpleName();
    String message = "%s: %s. Its log has the details.".formatted(type, Causes.summary(failure));
    return LakehopException.within(failure)
        .map(LakehopException::problem)
        .orElse(new Problem(ProblemCode.JOB_FAILED, message));
  }

  public Problem withMessage(String other) {
    return new Problem(code, other, arguments);
  }

  /** This problem of a shard, whose command then names that shard for its merged table too. */
  public Problem ofShard(TableName shard) {
    Map<String, String> all = new HashMap<>(arguments);
    all.put(SHARD, shard.toString());
    return new Problem(code, message, all);
  }

  /** The command that fixes this problem for a table, if there is one. */
  public Optional<String> command(TableName name) {
    String table = arguments.getOrDefault(SHARD, name.toString());
    String from = "--from " + ShellQuoting.word(arguments.getOrDefault(FROM, "earliest"));
    return switch (code.remedy()) {
      case NONE, CHECK -> command();
      case RESYNC -> Optional.of(TableName.commandLine(table, "resync", ""));
      case REBUILD -> Optional.of(TableName.commandLine(table, "resync", "--rebuild"));
      case REPLAY -> Optional.of(TableName.commandLine(table, "replay", from));
      case REPLAY_PAST_GAP ->
          Optional.of(TableName.commandLine(table, "replay", from + " --accept-gap"));
    };
  }

  /** The command that diagnoses a server's problem, if there is one. */
  public Optional<String> command() {
    return Optional.of("lakehop check").filter(any -> code.remedy() == ProblemCode.Remedy.CHECK);
  }
}
