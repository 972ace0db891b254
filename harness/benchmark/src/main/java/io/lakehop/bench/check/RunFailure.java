package io.lakehop.bench.check;

/** Fails one run, and not the benchmark. The message is a clause for the report. */
public final class RunFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RunFailure(String why) {
    super(why);
  }
}
