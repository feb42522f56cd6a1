package org.apache.pig.data;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A bytearray. Its text is UTF-8. */
public class DataByteArray implements Comparable<Object>, Serializable {
  private byte[] bytes;

  public DataByteArray() {}
  public DataByteArray(byte[] bytes) {
    this.bytes = bytes;
  }
  public DataByteArray(byte[] bytes, int start, int end) {
    this(Arrays.copyOfRange(bytes, start, end));
  }
  public DataByteArray(String text) {
    set(text);
  }
  public DataByteArray(DataByteArray first, DataByteArray second) {
    append(first).append(second);
  }

  public int size() {
    return bytes == null ? 0 : bytes.length;
  }
  public byte[] get() {
    return bytes;
  }
  public void set(byte[] bytes) {
    this.bytes = bytes;
  }
  public void set(String text) {
    bytes = text.getBytes(StandardCharsets.UTF_8);
  }

  public DataByteArray append(DataByteArray more) {
    return more == null ? this : append(more.bytes);
  }
  public DataByteArray append(String text) {
    return append(new DataByteArray(text));
  }
  public DataByteArray append(byte[] more) {
    return more == null ? this : append(more, 0, more.length);
  }
  public DataByteArray append(byte[] more, int start, int length) {
    int size = size();
    bytes = bytes == null ? new byte[length] : Arrays.copyOf(bytes, size + length);
    System.arraycopy(more, start, bytes, size, length);
    return this;
  }

  public static int compare(byte[] a, byte[] b) {
    for (int i = 0; i < a.length && i < b.length; i++) {
      if (a[i] != b[i])
        return Integer.compare(a[i] & 255, b[i] & 255);
    }
    return Integer.compare(a.length, b.length);
  }
  public static int hashCode(byte[] bytes) {
    return Arrays.hashCode(bytes);
  }

  @Override
  public int compareTo(Object other) {
    return other instanceof DataByteArray ? compare(bytes, ((DataByteArray) other).bytes)
                                          : DataType.compare(this, other);
  }
  @Override
  public boolean equals(Object other) {
    return other instanceof DataByteArray && Arrays.equals(bytes, ((DataByteArray) other).bytes);
  }
  @Override
  public int hashCode() {
    return hashCode(bytes);
  }
  @Override
  public String toString() {
    return bytes == null ? "" : new String(bytes, StandardCharsets.UTF_8);
  }
}
