package drover.host;

import org.apache.pig.data.DataType;

/** The tags of engine/values/value.h. */
final class Kind {
  static final byte NULL = 0, BOOLEAN = 1, INT = 2, LONG = 3, FLOAT = 4, DOUBLE = 5, BIG_INTEGER = 6, BIG_DECIMAL = 7,
                    CHARARRAY = 8, BYTES = 9, DATETIME = 10, TUPLE = 11, BAG = 12, MAP = 13, ANY = 14;

  /** The DataType of each. */
  static final byte[] TYPES = {DataType.BYTEARRAY, DataType.BOOLEAN, DataType.INTEGER, DataType.LONG, DataType.FLOAT,
      DataType.DOUBLE, DataType.BIGINTEGER, DataType.BIGDECIMAL, DataType.CHARARRAY, DataType.BYTEARRAY,
      DataType.DATETIME, DataType.TUPLE, DataType.BAG, DataType.MAP, DataType.BYTEARRAY};

  static int of(byte type) {
    for (int kind = ANY; kind > NULL; kind--) {
      if (TYPES[kind] == type)
        return kind;
    }
    return type == DataType.BIGCHARARRAY ? CHARARRAY : ANY;
  }
}
