package io.lakehop.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import io.lakehop.model.config.Secret;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * The binlog's socket, which never sends the password unencrypted. The client library would give it
 * to any server that asks for {@code mysql_clear_password}, and has no setting against that. Under
 * TLS this socket sees only cipher text.
 */
class ClearPasswordGuard extends Socket {
  private static final int PACKET_HEADER = 4;

  private final byte[] reply;

  ClearPasswordGuard(Secret password) {
    this.reply = (password.reveal() + "\0").getBytes(Charset.defaultCharset());
  }

  OutputStream unguarded() throws IOException {
    return super.getOutputStream();
  }

  @Override
  public final OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(unguarded()) {
      /** The client writes each packet with one call. */
      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        if (reply.length > 1
            && length > PACKET_HEADER
            && Arrays.equals(bytes, from + PACKET_HEADER, from + length, reply, 0, reply.length)) {
          throw new AuthenticationException(
              "unsupported authentication method: mysql_clear_password");
        }
        out.write(bytes, from, length);
      }
    };
  }
}
