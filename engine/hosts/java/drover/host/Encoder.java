package drover.host;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Writes a message, which engine/hosts/wire.h describes. */
final class Encoder {
  private ByteBuffer out = ByteBuffer.allocate(1 << 12).order(ByteOrder.LITTLE_ENDIAN);

  Encoder start(String verb, Object... values) {
    out.clear();
    out.putInt(0);
    put(verb);
    for (Object value : values) put(value);
    return this;
  }

  void sendTo(OutputStream stream) throws IOException {
    out.putInt(0, out.position() - 4);
    stream.write(out.array(), 0, out.position());
  }

  void put(Object value) {
    reserve(9);
    if (value == null)
      out.put(Kind.NULL);
    else if (value instanceof String)
      putText(Kind.CHARARRAY, value);
    else if (value instanceof Integer)
      out.put(Kind.INT).putInt((Integer) value);
    else if (value instanceof Long)
      out.put(Kind.LONG).putLong((Long) value);
    else if (value instanceof Double)
      out.put(Kind.DOUBLE).putDouble((Double) value);
    else if (value instanceof Float)
      out.put(Kind.FLOAT).putFloat((Float) value);
    else if (value instanceof Boolean)
      out.put(Kind.BOOLEAN).put((byte) ((Boolean) value ? 1 : 0));
    else if (value instanceof DataByteArray)
      putBytes(Kind.BYTES, ((DataByteArray) value).get());
    else if (value instanceof Tuple)
      putAll(Kind.TUPLE, ((Tuple) value).getAll());
    else if (value instanceof DataBag)
      putAll(Kind.BAG, (DataBag) value);
    else if (value instanceof Map) putMap((Map<?, ?>) value);
    else if (value instanceof BigInteger)
      putText(Kind.BIG_INTEGER, value);
    else if (value instanceof BigDecimal)
      putText(Kind.BIG_DECIMAL, value);
    else if (value instanceof DateTime)
      putDateTime((DateTime) value);
    else
      throw new Refusal("it returned a " + value.getClass().getName() + ", which is none of Pig's types");
  }

  /** Starts a value whose members follow, up to the close that is given this result. */
  int open(byte kind) {
    reserve(6);
    return out.put(kind).put((byte) 255).putInt(0).position();
  }

  void close(int start) {
    out.putInt(start - 4, out.position() - start);
  }

  private void putAll(byte kind, Iterable<?> members) {
    int start = open(kind);
    for (Object member : members) put(member);
    close(start);
  }

  private void putMap(Map<?, ?> map) {
    int start = open(Kind.MAP);
    map.forEach((key, value) -> {
      if (!(key instanceof String))
        throw new Refusal("it returned a map with the key " + key + ", which is not a String");
      put(key);
      put(value);
    });
    close(start);
  }

  private void putDateTime(DateTime time) {
    String zone = time.getZone().getID();
    byte[] name = zone.equals("UTC") ? new byte[0] : zone.getBytes(StandardCharsets.UTF_8);
    putBytes(Kind.DATETIME,
        ByteBuffer.allocate(8 + name.length).putLong(time.getMillis() ^ Long.MIN_VALUE).put(name).array());
  }

  private void putText(byte kind, Object value) {
    putBytes(kind, value.toString().getBytes(StandardCharsets.UTF_8));
  }

  private void putBytes(byte kind, byte[] bytes) {
    if (bytes == null) {
      put(null);
      return;
    }
    reserve(6 + bytes.length);
    out.put(kind).put((byte) Math.min(bytes.length, 255));
    if (bytes.length >= 255)
      out.putInt(bytes.length);
    out.put(bytes);
  }

  private void reserve(int size) {
    if (out.remaining() >= size)
      return;
    long needed = (long) out.position() + size;
    if (needed > Integer.MAX_VALUE / 2)
      throw new Refusal("its results for one batch of rows exceed 1 GiB");
    out = ByteBuffer.allocate((int) (2 * needed)).order(ByteOrder.LITTLE_ENDIAN).put(out.array(), 0, out.position());
  }
}
