package drover.host;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Reads the values and columns of a message, which engine/hosts/wire.h describes. */
final class Decoder {
  private static final TupleFactory TUPLES = TupleFactory.getInstance();

  private final byte[] bytes;
  private final ByteBuffer in;

  Decoder(byte[] bytes, int size) {
    this.bytes = bytes;
    in = ByteBuffer.wrap(bytes, 0, size).order(ByteOrder.LITTLE_ENDIAN);
  }

  boolean hasMore() {
    return in.hasRemaining();
  }

  List<Object> rest() {
    return members(in.limit());
  }

  Object value() {
    byte kind = in.get();
    if (kind <= Kind.DOUBLE)
      return number(kind);
    int size = length();
    int start = in.position();
    switch (kind) {
      case Kind.TUPLE: return TUPLES.newTupleNoCopy(members(start + size));
      case Kind.BAG: return bag(start + size);
      case Kind.MAP: return map(start + size);
      default: in.position(start + size); return atom(kind, start, size);
    }
  }

  Object[] column(int rows) {
    int kind = (Integer) value();
    int nulls = enterBytes();
    in.position(nulls + (kind == Kind.ANY ? 0 : rows));
    enterBytes();
    Object[] values = new Object[rows];
    for (int row = 0; row < rows; row++) {
      values[row] = kind == Kind.ANY ? value() : kind == Kind.CHARARRAY ? terminatedText() : number(kind);
      if (kind != Kind.ANY && bytes[nulls + row] != 0)
        values[row] = null;
    }
    return values;
  }

  private int enterBytes() {
    in.get();
    length();
    return in.position();
  }

  private int length() {
    int size = in.get() & 255;
    return size == 255 ? in.getInt() : size;
  }

  private Object number(int kind) {
    switch (kind) {
      case Kind.BOOLEAN: return in.get() != 0;
      case Kind.INT: return in.getInt();
      case Kind.LONG: return in.getLong();
      case Kind.FLOAT: return in.getFloat();
      case Kind.DOUBLE: return in.getDouble();
      default: return null;
    }
  }

  private Object atom(byte kind, int start, int size) {
    switch (kind) {
      case Kind.CHARARRAY: return text(start, size);
      case Kind.BIG_INTEGER: return new BigInteger(text(start, size));
      case Kind.BIG_DECIMAL: return new BigDecimal(text(start, size));
      case Kind.DATETIME:
        long millis = Long.reverseBytes(in.getLong(start)) ^ Long.MIN_VALUE;
        return new DateTime(millis, size == 8 ? DateTimeZone.UTC : DateTimeZone.forID(text(start + 8, size - 8)));
      default: return new DataByteArray(bytes, start, start + size);
    }
  }

  private String text(int start, int size) {
    return new String(bytes, start, size, StandardCharsets.UTF_8);
  }

  private String terminatedText() {
    int start = in.position();
    int end = start;
    while (bytes[end] != 0) end++;
    in.position(end + 1);
    return text(start, end - start);
  }

  private List<Object> members(int end) {
    List<Object> members = new ArrayList<>(4);
    while (in.position() < end) members.add(value());
    return members;
  }

  private DataBag bag(int end) {
    DataBag bag = new DefaultDataBag();
    while (in.position() < end) bag.add((Tuple) value());
    return bag;
  }

  private Map<String, Object> map(int end) {
    Map<String, Object> map = new HashMap<>();
    while (in.position() < end) map.put((String) value(), value());
    return map;
  }
}
