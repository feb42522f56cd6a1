package org.joda.time;

/** A length of time in ISO 8601's form, without years or months. */
public final class Period {
  private final java.time.Duration length;

  public Period(Object text) {
    try {
      length = java.time.Duration.parse((String) text);
    } catch (java.time.DateTimeException e) {
      throw new IllegalArgumentException("'" + text + "' is not a period of days, hours, minutes and seconds", e);
    }
  }

  public Seconds toStandardSeconds() {
    return new Seconds(Math.toIntExact(length.getSeconds()));
  }
}
