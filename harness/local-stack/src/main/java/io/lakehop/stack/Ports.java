package io.lakehop.stack;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Finds free loopback ports. Another process may still take one before its server binds it. */
final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  private Ports() {}

  static List<Integer> free(int count) throws IOException {
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < count) {
      int port = bindBriefly(0);
      if (!ports.contains(port)) {
        ports.add(port);
      }
    }
    return ports;
  }

  static boolean areFree(List<Integer> ports) throws IOException {
    try {
      for (int port : ports) {
        bindBriefly(port);
      }
      return true;
    } catch (BindException taken) {
      return false;
    }
  }

  private static int bindBriefly(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getAllByName(LOOPBACK)[0], port));
      return socket.getLocalPort();
    }
  }
}
