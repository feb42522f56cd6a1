package org.joda.time.format;

import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;

/** Formatters for ISO 8601. */
public class ISODateTimeFormat {
  static final String ANY_OFFSET = "[XXX][XX][X]";
  private static final DateTimeFormatter MILLIS = iso("uuuu-MM-dd'T'HH:mm:ss.SSSXXXXX");
  private static final DateTimeFormatter SECONDS = iso("uuuu-MM-dd'T'HH:mm:ssXXXXX");

  private static DateTimeFormatter iso(String printed) {
    return new DateTimeFormatter(new DateTimeFormatterBuilder().appendPattern(printed),
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("u[-M[-d]]['T'[H[:m[:s")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .appendPattern("]]]" + ANY_OFFSET));
  }

  public static DateTimeFormatter dateTime() {
    return MILLIS;
  }

  public static DateTimeFormatter dateTimeNoMillis() {
    return SECONDS;
  }

  public static DateTimeFormatter dateTimeParser() {
    return MILLIS;
  }

  public static DateTimeFormatter dateOptionalTimeParser() {
    return MILLIS;
  }

  public static DateTimeFormatter date() {
    return DateTimeFormat.forPattern("yyyy-MM-dd");
  }

  public static DateTimeFormatter basicDate() {
    return DateTimeFormat.forPattern("yyyyMMdd");
  }
}
