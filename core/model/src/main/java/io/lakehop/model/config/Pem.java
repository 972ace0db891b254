package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads PEM text. Its IllegalArgumentExceptions are for users, and never quote the text. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);
  private static final int SEQUENCE = 0x30;
  private static final int OCTETS = 0x04;
  private static final byte[] VERSION_ZERO = {2, 1, 0};

  private Pem() {}

  static List<X509Certificate> certificates(String text) {
    List<X509Certificate> all = new ArrayList<>();
    for (MatchResult block : blocks(text, "CERTIFICATE")) {
      try {
        all.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(content(block))));
      } catch (CertificateException | IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "certificate " + (all.size() + 1) + " in it is damaged. Copy the file again.", e);
      }
    }
    return all;
  }

  /** Checks that the text has certificates, and gives it without any private key. */
  static String certificatesIn(String pem) {
    certificates(pem);
    // The file may hold the private key too, which must not stay outside a Secret.
    return pem.replaceAll("(?s)-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \\1-----", "");
  }

  /** Reads a value that is either a path or the PEM text itself. */
  static String read(String text, Section section) {
    if (text.contains("-----") || text.contains("\n")) {
      return text;
    }
    Path file = section.resolve(text);
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read the file that this names. Check that it exists and is readable; a relative path starts at "
              + section.substitution().folder()
              + ".",
          e);
    }
  }

  /** Reads a key in PKCS #8, or in OpenSSL's older forms, which MySQL's own files can have. */
  static PrivateKey privateKey(String text, PublicKey certified) {
    MatchResult block = blocks(text, "PRIVATE KEY").get(0);
    if (block.group(1).startsWith("ENCRYPTED") || block.group(2).contains("Proc-Type")) {
      throw new IllegalArgumentException(
          "the key is encrypted. Decrypt it with `openssl pkey -in FILE -out NEW_FILE`.");
    }
    try {
      byte[] pkcs8 =
          block.group(1).equals("PRIVATE KEY")
              ? content(block)
              : der(SEQUENCE, VERSION_ZERO, algorithmOf(certified), der(OCTETS, content(block)));
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
      checkPair(key, certified);
      return key;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "this is not the key of the first certificate in `cert`, or it is damaged. Give the pair that was issued together.",
          e);
    }
  }

  private static void checkPair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA")
                .getOrDefault(key.getAlgorithm(), key.getAlgorithm()));
    signature.initSign(key);
    signature.update(VERSION_ZERO);
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    signature.update(VERSION_ZERO);
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("The keys are no pair");
    }
  }

  private static List<MatchResult> blocks(String text, String kind) {
    List<MatchResult> blocks =
        BLOCK.matcher(text).results().filter(block -> block.group(1).endsWith(kind)).toList();
    if (blocks.isEmpty()) {
      throw new IllegalArgumentException(
          "it holds no %s in PEM form. Give a file with the lines -----BEGIN %s----- and -----END %s-----."
              .formatted(kind.toLowerCase(Locale.ROOT), kind, kind));
    }
    return blocks;
  }

  private static byte[] content(MatchResult block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }

  /** The AlgorithmIdentifier, which is the first element of an encoded public key. */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] encoded = key.getEncoded();
    int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7F : 0);
    return Arrays.copyOfRange(encoded, start, start + 2 + encoded[start + 1]);
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Stream.of(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xFF) {
      out.write(0x82);
      out.write(length >> 8);
    } else if (length > 0x7F) {
      out.write(0x81);
    }
    out.write(length);
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
