package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A TCP proxy between a pipeline and a server. It can watch and edit calls, lose an answer, and
 * freeze or cut the link.
 */
final class TcpRelay implements AutoCloseable {
  private static final Duration HELD = Duration.ofMillis(300);

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Trap> trap = new AtomicReference<>();
  private final int serverPort;

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private volatile UnaryOperator<String> edit = UnaryOperator.identity();
  private volatile State state = State.OPEN;

  enum State {
    OPEN,
    /** Connections stay, and nothing passes. */
    FROZEN,
    CUT
  }

  private record Trap(String call, boolean losesAnswer, CompletableFuture<Void> sprung) {}

  TcpRelay(int serverPort) throws IOException {
    this.serverPort = serverPort;
    threads.execute(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  String uri() {
    return "thrift://127.0.0.1:" + port();
  }

  /**
   * Completes when the server has answered the next such call, and before the client gets the
   * answer.
   */
  CompletableFuture<Void> intercept(String call, boolean losesAnswer) {
    Trap next = new Trap(call, losesAnswer, new CompletableFuture<>());
    trap.set(next);
    return next.sprung;
  }

  /** How many requests have named a call. */
  long count(String call) {
    return requests.stream().filter(request -> request.contains(call)).count();
  }

  /** Changes what the server gets, as Latin-1 text. */
  void edit(UnaryOperator<String> change) {
    edit = change;
  }

  void set(State next) {
    state = next;
    if (next == State.CUT) {
      sockets.forEach(Quietly::close);
    }
  }

  private void accept() {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        if (state == State.CUT) {
          throw new IOException("the link is cut");
        }
        connect(client, new Socket(InetAddress.getLoopbackAddress(), serverPort));
      } catch (IOException serverIsAway) {
        Quietly.close(client);
      }
    }
  }

  private void connect(Socket client, Socket server) throws IOException {
    client.setTcpNoDelay(true);
    server.setTcpNoDelay(true);
    AtomicReference<Trap> caught = new AtomicReference<>();
    pump(
        client,
        server,
        request -> {
          requests.add(request);
          Trap set = trap.get();
          if (set != null && request.contains(set.call) && trap.compareAndSet(set, null)) {
            caught.set(set);
          }
          return true;
        });
    pump(
        server,
        client,
        answer -> {
          Trap set = caught.getAndSet(null);
          if (set != null) {
            set.sprung.complete(null);
            LockSupport.parkNanos(HELD.toNanos());
          }
          return set == null || !set.losesAnswer;
        });
  }

  /** Ends both connections at the first bytes that may not pass. */
  private void pump(Socket from, Socket to, Predicate<String> passes) {
    sockets.add(from);
    threads.execute(
        () -> {
          byte[] bytes = new byte[1 << 16];
          try (from;
              to) {
            for (int count = from.getInputStream().read(bytes);
                count > 0 && passes.test(new String(bytes, 0, Math.min(count, 100), ISO_8859_1));
                count = from.getInputStream().read(bytes)) {
              while (state == State.FROZEN && !listener.isClosed()) {
                LockSupport.parkNanos(HELD.toNanos());
              }
              to.getOutputStream()
                  .write(
                      to.getPort() == serverPort
                          ? edit.apply(new String(bytes, 0, count, ISO_8859_1)).getBytes(ISO_8859_1)
                          : Arrays.copyOf(bytes, count));
            }
          } catch (IOException gone) {
            // A fault has ended one side.
          } finally {
            sockets.remove(from);
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    sockets.forEach(Quietly::close);
    threads.shutdown();
  }
}
