package org.apache.pig.data;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.pig.backend.executionengine.ExecException;
import org.joda.time.DateTime;

/** Pig's types as numbers, the classes of their values, and the order and conversion of values. */
public class DataType {
  public static final byte UNKNOWN = 0;
  public static final byte NULL = 1;
  public static final byte BOOLEAN = 5;
  public static final byte BYTE = 6;
  public static final byte INTEGER = 10;
  public static final byte LONG = 15;
  public static final byte FLOAT = 20;
  public static final byte DOUBLE = 25;
  public static final byte DATETIME = 30;
  public static final byte BYTEARRAY = 50;
  public static final byte CHARARRAY = 55;
  public static final byte BIGCHARARRAY = 60;
  public static final byte BIGINTEGER = 65;
  public static final byte BIGDECIMAL = 70;
  public static final byte MAP = 100;
  public static final byte TUPLE = 110;
  public static final byte BAG = 120;
  public static final byte GENERIC_WRITABLECOMPARABLE = 123;
  public static final byte INTERNALMAP = 127;
  public static final byte ERROR = -1;

  // The most common come first.
  private static final byte[] TYPES = {CHARARRAY, INTEGER, LONG, DOUBLE, BYTEARRAY, FLOAT, BOOLEAN, TUPLE, BAG, MAP,
      DATETIME, BIGINTEGER, BIGDECIMAL, BYTE};
  private static final String[] NAMES = {"chararray", "int", "long", "double", "bytearray", "float", "boolean", "tuple",
      "bag", "map", "datetime", "biginteger", "bigdecimal", "byte"};
  private static final Class<?>[] CLASSES = {String.class, Integer.class, Long.class, Double.class, DataByteArray.class,
      Float.class, Boolean.class, Tuple.class, DataBag.class, Map.class, DateTime.class, BigInteger.class,
      BigDecimal.class, Byte.class};

  public static byte findType(Object value) {
    return value == null ? NULL : findType(value.getClass());
  }

  public static byte findType(Type type) {
    if (type == null)
      return NULL;
    if (type instanceof ParameterizedType)
      return findType(((ParameterizedType) type).getRawType());
    for (int i = 0; i < TYPES.length && type instanceof Class; i++) {
      if (type == CLASSES[i] || CLASSES[i].isInterface() && CLASSES[i].isAssignableFrom((Class<?>) type))
        return TYPES[i];
    }
    return type == Object.class ? BYTEARRAY : ERROR;
  }

  private static int indexOf(byte type) {
    for (int i = 0; i < TYPES.length; i++) {
      if (TYPES[i] == type)
        return i;
    }
    return -1;
  }

  public static String findTypeName(Object value) {
    return findTypeName(findType(value));
  }
  public static String findTypeName(byte type) {
    return indexOf(type) >= 0 ? NAMES[indexOf(type)] : type == NULL ? "NULL" : "Unknown";
  }
  public static Class<?> findTypeClass(byte type) {
    return indexOf(type) >= 0 ? CLASSES[indexOf(type)] : Void.TYPE;
  }
  public static byte findTypeByName(String name) {
    if (name == null)
      return NULL;
    int index = Arrays.asList(NAMES).indexOf(name.toLowerCase(Locale.ROOT));
    return index < 0 ? UNKNOWN : TYPES[index];
  }

  public static byte[] genAllTypes() {
    return TYPES.clone();
  }

  public static Map<Byte, String> genTypeToNameMap() {
    Map<Byte, String> names = new TreeMap<>();
    for (byte type : TYPES) names.put(type, findTypeName(type));
    return names;
  }

  public static Map<String, Byte> genNameToTypeMap() {
    Map<String, Byte> types = new TreeMap<>();
    for (byte type : TYPES) types.put(findTypeName(type), type);
    return types;
  }

  public static boolean isComplex(byte type) {
    return isSchemaType(type) || type == MAP || type == INTERNALMAP;
  }
  public static boolean isComplex(Object value) {
    return isComplex(findType(value));
  }
  public static boolean isAtomic(byte type) {
    return indexOf(type) >= 0 && !isComplex(type);
  }
  public static boolean isAtomic(Object value) {
    return isAtomic(findType(value));
  }
  public static boolean isSchemaType(byte type) {
    return type == TUPLE || type == BAG || type == MAP;
  }
  public static boolean isSchemaType(Object value) {
    return isSchemaType(findType(value));
  }
  public static boolean isUsableType(byte type) {
    return type != UNKNOWN && type != NULL && type != ERROR;
  }
  public static boolean isNumberType(byte type) {
    return type >= INTEGER && type <= DOUBLE || type == BIGINTEGER || type == BIGDECIMAL;
  }
  public static boolean castable(byte to, byte from) {
    return mergeType(to, from) != ERROR;
  }

  public static byte mergeType(byte a, byte b) {
    if (!isUsableType(a) || !isUsableType(b))
      return ERROR;
    if (isNumberType(a) && isNumberType(b))
      return a > b ? a : b;
    return a == b || b == BYTEARRAY ? a : a == BYTEARRAY ? b : ERROR;
  }

  public static int compare(Object a, Object b) {
    return compare(a, b, findType(a), findType(b));
  }

  @SuppressWarnings("unchecked")
  public static int compare(Object a, Object b, byte typeOfA, byte typeOfB) {
    if (typeOfA != typeOfB || typeOfA == NULL)
      return Integer.signum(typeOfA - typeOfB);
    return typeOfA == MAP ? compareInOrder(entries(a), entries(b)) : ((Comparable<Object>) a).compareTo(b);
  }

  /** The shorter list comes first. */
  static int compareInOrder(List<?> a, List<?> b) {
    int order = Integer.compare(a.size(), b.size());
    for (int i = 0; order == 0 && i < a.size(); i++) order = compare(a.get(i), b.get(i));
    return order;
  }

  private static List<Object> entries(Object map) {
    List<Object> flat = new ArrayList<>();
    new TreeMap<Object, Object>((Map<?, ?>) map).forEach((key, value) -> Collections.addAll(flat, key, value));
    return flat;
  }

  public static Integer toInteger(Object value) throws ExecException {
    return convert(value, "int", Number::intValue, Integer::valueOf);
  }
  public static Long toLong(Object value) throws ExecException {
    return convert(value, "long", Number::longValue, Long::valueOf);
  }
  public static Float toFloat(Object value) throws ExecException {
    return convert(value, "float", Number::floatValue, Float::valueOf);
  }
  public static Double toDouble(Object value) throws ExecException {
    return convert(value, "double", Number::doubleValue, Double::valueOf);
  }
  public static BigDecimal toBigDecimal(Object value) throws ExecException {
    return convert(value, "bigdecimal", number -> new BigDecimal(number.toString()), BigDecimal::new);
  }
  public static BigInteger toBigInteger(Object value) throws ExecException {
    return convert(value, "biginteger", number -> new BigDecimal(number.toString()).toBigInteger(), BigInteger::new);
  }
  public static Boolean toBoolean(Object value) throws ExecException {
    return convert(value, "boolean",
        number
        -> number.doubleValue() != 0,
        text
        -> text.equalsIgnoreCase("true")     ? Boolean.TRUE
            : text.equalsIgnoreCase("false") ? Boolean.FALSE
                                             : null);
  }
  public static DateTime toDateTime(Object value) throws ExecException {
    if (value instanceof DateTime)
      return (DateTime) value;
    return convert(value, "datetime", number -> new DateTime(number.longValue()), DateTime::parse);
  }

  private static <T> T convert(Object value, String type, java.util.function.Function<Number, T> fromNumber,
      java.util.function.Function<String, T> fromText) throws ExecException {
    if (value == null)
      return null;
    if (value instanceof Number)
      return fromNumber.apply((Number) value);
    if (value instanceof Boolean)
      return fromNumber.apply((Boolean) value ? 1 : 0);
    if (value instanceof DateTime)
      return fromNumber.apply(((DateTime) value).getMillis());
    if (isComplex(value))
      throw cannotConvert(value, type);
    try {
      return fromText.apply(value.toString());
    } catch (IllegalArgumentException e) {
      throw new ExecException("cannot convert '" + value + "' to " + type, e);
    }
  }

  public static String toString(Object value) throws ExecException {
    if (isComplex(value))
      throw cannotConvert(value, "chararray");
    return value == null ? null : value.toString();
  }
  public static byte[] toBytes(Object value) throws ExecException {
    if (value instanceof DataByteArray)
      return ((DataByteArray) value).get();
    return value == null ? null : toString(value).getBytes(StandardCharsets.UTF_8);
  }
  public static Tuple toTuple(Object value) throws ExecException {
    return expect(value, Tuple.class);
  }
  public static DataBag toBag(Object value) throws ExecException {
    return expect(value, DataBag.class);
  }
  @SuppressWarnings("unchecked")
  public static Map<String, Object> toMap(Object value) throws ExecException {
    return expect(value, Map.class);
  }

  private static <T> T expect(Object value, Class<T> type) throws ExecException {
    if (value != null && !type.isInstance(value))
      throw cannotConvert(value, findTypeName(findType(type)));
    return type.cast(value);
  }

  private static ExecException cannotConvert(Object value, String type) {
    return new ExecException("cannot convert " + findTypeName(value) + " to " + type);
  }

  // The value's type only saves Pig a look at its class.
  public static Integer toInteger(Object value, byte type) throws ExecException {
    return toInteger(value);
  }
  public static Long toLong(Object value, byte type) throws ExecException {
    return toLong(value);
  }
  public static Float toFloat(Object value, byte type) throws ExecException {
    return toFloat(value);
  }
  public static Double toDouble(Object value, byte type) throws ExecException {
    return toDouble(value);
  }
  public static Boolean toBoolean(Object value, byte type) throws ExecException {
    return toBoolean(value);
  }
  public static String toString(Object value, byte type) throws ExecException {
    return toString(value);
  }

  public static BigInteger toBigInteger(Object value, byte type) throws ExecException {
    return toBigInteger(value);
  }

  public static BigDecimal toBigDecimal(Object value, byte type) throws ExecException {
    return toBigDecimal(value);
  }

  public static DateTime toDateTime(Object value, byte type) throws ExecException {
    return toDateTime(value);
  }

  public static byte[] toBytes(Object value, byte type) throws ExecException {
    return toBytes(value);
  }

  public static boolean equalByteArrays(byte[] a, byte[] b) {
    return Arrays.equals(a, b);
  }

  public static String mapToString(Map<String, Object> map) {
    StringJoiner text = new StringJoiner(",", "[", "]");
    map.forEach((key, value) -> text.add(key + "#" + (value == null ? "" : value)));
    return text.toString();
  }

  static UnsupportedOperationException noSerialization() {
    return new UnsupportedOperationException("drover does not support Hadoop's serialization of tuples and bags");
  }
}
