package io.lakehop.model.error;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure that users read: the message says what went wrong, where, and how to fix it. */
public final class LakehopException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Whose fault a failure is, which decides the exit code and whether a job tries again. */
  public enum Fault {
    /** The command line or the config file is wrong. */
    USAGE,
    /** A server refuses access or holds something unexpected. A person must fix it. */
    SETUP,
    /** A server is unreachable, and may come back. */
    OUTAGE
  }

  private final Fault fault;
  private final Problem problem;

  private LakehopException(
      Fault fault, ProblemCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.problem = new Problem(code, message);
    this.fault = fault;
  }

  public static LakehopException usage(String message) {
    return new LakehopException(Fault.USAGE, ProblemCode.JOB_REFUSED, message, null);
  }

  public static LakehopException setup(String message) {
    return new LakehopException(Fault.SETUP, ProblemCode.JOB_REFUSED, message, null);
  }

  public static LakehopException setup(String message, Throwable cause) {
    return new LakehopException(Fault.SETUP, ProblemCode.JOB_REFUSED, message, cause);
  }

  public static LakehopException outage(ProblemCode code, String message, Throwable cause) {
    return new LakehopException(Fault.OUTAGE, code, message, cause);
  }

  /** Finds the outermost LakehopException among a failure's causes. */
  public static Optional<LakehopException> within(Throwable failure) {
    return Causes.find(failure, LakehopException.class);
  }

  public Problem problem() {
    return problem;
  }

  public Fault fault() {
    return fault;
  }

  public int exitCode() {
    return fault == Fault.USAGE ? 2 : 1;
  }
}
