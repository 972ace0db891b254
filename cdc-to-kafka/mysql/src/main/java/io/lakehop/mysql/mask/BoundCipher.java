package io.lakehop.mysql.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts a snapshot's chunk bounds in a hashed key column. The control topic stores the bounds
 * and must not reveal them, but resuming the snapshot needs their clear values.
 */
public final class BoundCipher {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec key;

  public BoundCipher(HashKey hashKey) {
    this.key = new SecretKeySpec(hashKey.derive("lakehop bounds"), "AES");
  }

  public String encrypt(String clear) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    byte[] encrypted = crypt(Cipher.ENCRYPT_MODE, nonce, clear.getBytes(UTF_8));
    return HexFormat.of().formatHex(nonce) + HexFormat.of().formatHex(encrypted);
  }

  public String decrypt(String encrypted) {
    byte[] nonce = HexFormat.of().parseHex(encrypted, 0, 2 * NONCE_BYTES);
    byte[] rest = HexFormat.of().parseHex(encrypted, 2 * NONCE_BYTES, encrypted.length());
    return new String(crypt(Cipher.DECRYPT_MODE, nonce, rest), UTF_8);
  }

  private byte[] crypt(int direction, byte[] nonce, byte[] input) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(direction, key, new GCMParameterSpec(TAG_BITS, nonce));
      return cipher.doFinal(input);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
