package io.lakehop.bench;

import io.lakehop.model.process.Quietly;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.atomic.AtomicLong;

/** A relay on the loopback address in front of a metastore, which counts the calls to it. */
final class MetastoreTap implements Closeable {
  /** In Thrift's binary protocol, each call begins with these bytes. */
  private static final int CALL = 0x8001_0001;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final AtomicLong calls = new AtomicLong();

  MetastoreTap(String metastore) throws IOException {
    inBackground(() -> accept(URI.create(metastore)));
  }

  String uri() {
    return "thrift://%s:%s"
        .formatted(listener.getInetAddress().getHostAddress(), listener.getLocalPort());
  }

  long calls() {
    return calls.get();
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work, Closeable... ends) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // One side has hung up, and so the other is told.
              } finally {
                Quietly.close(ends);
              }
            },
            "metastore-tap");
    thread.setDaemon(true);
    thread.start();
  }

  private void accept(URI metastore) throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(metastore.getHost(), metastore.getPort());
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      inBackground(
          () -> server.getInputStream().transferTo(client.getOutputStream()), client, server);
      inBackground(() -> count(client.getInputStream(), server), client, server);
    }
  }

  private void count(InputStream in, Socket server) throws IOException {
    byte[] bytes = new byte[1 << 16];
    int lastFour = 0;
    for (int length = in.read(bytes); length >= 0; length = in.read(bytes)) {
      for (int at = 0; at < length; at++) {
        lastFour = lastFour << Byte.SIZE | (bytes[at] & 0xFF);
        calls.addAndGet(lastFour == CALL ? 1 : 0);
      }
      server.getOutputStream().write(bytes, 0, length);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
