package io.lakehop.bench.check;

/** Why a run does not count, as a clause. The benchmark goes on with the others. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Failure(String why) {
    super(why);
  }
}
