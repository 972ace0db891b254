package io.lakehop.stack;

/** Waits for child processes, whatever interrupts the thread. */
public final class Processes {
  private Processes() {}

  /** Kills the process, as {@code kill -9} does. It is gone on return. */
  public static void kill(Process process) {
    awaitExit(process.destroyForcibly());
  }

  /** Returns the exit code. */
  public static int awaitExit(Process process) {
    // onExit() watches the pid, which another process may have got since this one ended.
    return (process.isAlive() ? process.onExit().join() : process).exitValue();
  }
}
