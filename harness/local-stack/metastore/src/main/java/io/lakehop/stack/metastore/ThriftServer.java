package io.lakehop.stack.metastore;

import java.net.InetSocketAddress;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.server.ServerContext;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TServerEventHandler;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransport;
import org.jspecify.annotations.Nullable;

/** Replaces Hive's own Thrift server, which before Hive 4 always listens on every address. */
final class ThriftServer {
  private static final long HIVE_MAX_MESSAGE_BYTES = 100 << 20;

  private ThriftServer() {}

  static TServer bind(InetSocketAddress address, Iface handler, HiveVersion hive)
      throws TException, ReflectiveOperationException {
    TServer server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(address))
                .processor(hive.processor(handler))
                .transportFactory(hive.transports())
                .inputProtocolFactory(
                    new TBinaryProtocol.Factory(
                        true, true, HIVE_MAX_MESSAGE_BYTES, HIVE_MAX_MESSAGE_BYTES)));
    server.setServerEventHandler(new EndOfConnection(handler));
    return server;
  }

  /** Frees a client's thread-local state on disconnect, since few clients call {@code shutdown}. */
  private record EndOfConnection(Iface handler) implements TServerEventHandler {
    @Override
    public void deleteContext(ServerContext context, TProtocol input, TProtocol output) {
      try {
        handler.shutdown();
      } catch (TException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public @Nullable ServerContext createContext(TProtocol input, TProtocol output) {
      return null;
    }

    @Override
    public void processContext(ServerContext context, TTransport input, TTransport output) {}

    @Override
    public void preServe() {}
  }
}
