package io.lakehop.contract.error;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure that users read: the message says what went wrong, where, and how to fix it. */
public final class LakehopException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Whose fault a failure is, which decides the exit code and whether a job tries again. */
  public enum Fault {
    /** The command line or the config file is wrong. */
    USAGE,
    /** A server refuses us or holds something unexpected. Only a person can mend it. */
    SETUP,
    /** A server is away, and may come back. */
    OUTAGE
  }

  private final Fault fault;

  private LakehopException(Fault fault, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.fault = fault;
  }

  public static LakehopException usage(String message) {
    return new LakehopException(Fault.USAGE, message, null);
  }

  public static LakehopException setup(String message) {
    return new LakehopException(Fault.SETUP, message, null);
  }

  public static LakehopException setup(String message, Throwable cause) {
    return new LakehopException(Fault.SETUP, message, cause);
  }

  public static LakehopException outage(String message, Throwable cause) {
    return new LakehopException(Fault.OUTAGE, message, cause);
  }

  /** Finds the outermost failure of ours among the causes that libraries wrapped around it. */
  public static Optional<LakehopException> within(Throwable failure) {
    return Causes.find(failure, LakehopException.class);
  }

  public Fault fault() {
    return fault;
  }

  public int exitCode() {
    return fault == Fault.USAGE ? 2 : 1;
  }
}
