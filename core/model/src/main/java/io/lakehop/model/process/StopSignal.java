package io.lakehop.model.process;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * While open, turns the first Ctrl-C or SIGTERM into a request to stop, and the second into an
 * exit. A shutdown hook can't do this, because Flink's own hooks would stop the cluster meanwhile.
 */
public final class StopSignal implements AutoCloseable {
  private static final int INTERRUPTED = 130;

  private final CompletableFuture<Boolean> given = new CompletableFuture<>();
  private final Map<String, Object> previousHandlers = new HashMap<>();

  private final String message;

  public StopSignal() {
    this("Stopping. Press Ctrl-C again to quit at once, which loses nothing.");
  }

  public StopSignal(String message) {
    this.message = message;
    Object handler =
        Proxy.newProxyInstance(
            StopSignal.class.getClassLoader(),
            new Class<?>[] {signalClass("SignalHandler")},
            (self, method, arguments) -> {
              give();
              return self;
            });
    List.of("INT", "TERM").forEach(name -> previousHandlers.put(name, handle(name, handler)));
  }

  private void give() {
    if (wasGiven()) {
      Runtime.getRuntime().halt(INTERRUPTED);
    }
    System.err.println(message);
    given.complete(true);
  }

  public boolean wasGiven() {
    return given.isDone();
  }

  /** Completes when the signal is given. */
  public CompletableFuture<?> given() {
    return given.copy();
  }

  @Override
  public void close() {
    previousHandlers.forEach(StopSignal::handle);
  }

  /** Installs a signal handler, and returns the previous one. */
  private static Object handle(String name, Object handler) {
    Class<?> signal = signalClass("Signal");
    try {
      return signal
          .getMethod("handle", signal, signalClass("SignalHandler"))
          .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Uses reflection, since javac's warning about {@code sun.misc} can't be suppressed. */
  private static Class<?> signalClass(String name) {
    try {
      return Class.forName("sun.misc." + name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
