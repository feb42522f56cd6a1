package org.joda.time.format;

/** Formatters for ISO 8601. */
public class ISODateTimeFormat {
  public static DateTimeFormatter dateTime() {
    return new DateTimeFormatter(null, null, false);
  }
  public static DateTimeFormatter dateTimeParser() {
    return dateTime();
  }
  public static DateTimeFormatter dateOptionalTimeParser() {
    return dateTime();
  }
  public static DateTimeFormatter date() {
    return DateTimeFormat.forPattern("yyyy-MM-dd");
  }
  public static DateTimeFormatter basicDate() {
    return DateTimeFormat.forPattern("yyyyMMdd");
  }
}
