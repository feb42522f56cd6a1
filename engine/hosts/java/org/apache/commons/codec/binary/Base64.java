package org.apache.commons.codec.binary;

import java.nio.charset.StandardCharsets;

/** Base64 on one line. Decoding takes the URL alphabet too, and skips other characters. */
public class Base64 {
  public static byte[] encodeBase64(byte[] bytes) {
    return bytes == null ? null : java.util.Base64.getEncoder().encode(bytes);
  }

  public static byte[] decodeBase64(byte[] text) {
    return text == null ? null : decodeBase64(new String(text, StandardCharsets.ISO_8859_1));
  }

  public static byte[] decodeBase64(String text) {
    return text == null ? null : java.util.Base64.getMimeDecoder().decode(text.replace('-', '+').replace('_', '/'));
  }
}
