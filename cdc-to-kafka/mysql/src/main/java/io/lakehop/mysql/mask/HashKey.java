package io.lakehop.mysql.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.schema.TableSchema;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The {@code hash} mask: HMAC-SHA256 under {@code mysql.hash-key}. It is for one thread. */
public final class HashKey {
  private static final String HMAC = "HmacSHA256";
  private static final int ID_BYTES = 8;

  private final byte[] secret;
  private final Mac mac;

  public HashKey(MySqlConfig config) {
    this.secret = requireNonNull(config.hashKey()).reveal().getBytes(UTF_8);
    this.mac = mac(secret);
  }

  /** Null for a table that has no hashed column. */
  public static @Nullable HashKey of(TableSchema schema, MySqlConfig config) {
    return schema.hashKeyId() == null ? null : new HashKey(config);
  }

  /** Returns lower-case hex. */
  public String hash(byte[] value) {
    return HexFormat.of().formatHex(mac.doFinal(value));
  }

  public String id() {
    return HexFormat.of().formatHex(derive("lakehop id"), 0, ID_BYTES);
  }

  /** The secret is the HMAC's message here, so no column's hash can equal a derived key. */
  byte[] derive(String purpose) {
    return mac(purpose.getBytes(UTF_8)).doFinal(secret);
  }

  private static Mac mac(byte[] key) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(key, HMAC));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
