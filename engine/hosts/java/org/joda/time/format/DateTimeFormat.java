package org.joda.time.format;

/** Makes a formatter from a pattern. */
public class DateTimeFormat {
  public static DateTimeFormatter forPattern(String pattern) {
    return new DateTimeFormatter(pattern, null, false);
  }
}
