package io.lakehop.kafka.client;

import io.lakehop.model.error.LakehopException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks that an address is a Kafka broker. Kafka's client takes the first bytes of any response
 * for a size, and runs out of memory on MySQL's greeting or an HTTP error.
 */
final class BrokerProbe {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerProbe.class);
  private static final int WAIT_MILLIS = 1_000;
  private static final int LARGEST_ANSWER = 1 << 20;
  // An ApiVersions request of version 0, which a broker answers before any login.
  private static final byte[] REQUEST = HexFormat.of().parseHex("0000000a0012000000000001ffff");

  private BrokerProbe() {}

  static boolean isUnknown(String address) {
    return new InetSocketAddress(Utils.getHost(address), Utils.getPort(address)).isUnresolved();
  }

  /** Whether a broker answers at the address without TLS. Throws if another server does. */
  static boolean check(String address) {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(Utils.getHost(address), Utils.getPort(address)), WAIT_MILLIS);
      socket.setSoTimeout(WAIT_MILLIS);
      socket.getOutputStream().write(REQUEST);
      if (Integer.toUnsignedLong(new DataInputStream(socket.getInputStream()).readInt())
          > LARGEST_ANSWER) {
        throw LakehopException.setup(
            address
                + " does not answer as a Kafka broker. Check the port in kafka.bootstrap-servers, or set security.protocol in kafka.properties if the broker expects TLS.");
      }
      return true;
    } catch (IOException e) {
      LOG.debug("No answer from {}; Kafka's client tries the other brokers", address, e);
      return false;
    }
  }
}
