package org.joda.time;

/** A moment. This package is the part of Joda-Time that functions use most; a registered joda-time jar replaces it. */
public interface ReadableInstant extends Comparable<ReadableInstant> {
  long getMillis();
  DateTimeZone getZone();

  default boolean isAfter(long millis) {
    return getMillis() > millis;
  }
  default boolean isBefore(long millis) {
    return getMillis() < millis;
  }
  default boolean isAfter(ReadableInstant other) {
    return isAfter(other.getMillis());
  }
  default boolean isBefore(ReadableInstant other) {
    return isBefore(other.getMillis());
  }
  default boolean isEqual(ReadableInstant other) {
    return compareTo(other) == 0;
  }
  default int compareTo(ReadableInstant other) {
    return Long.compare(getMillis(), other.getMillis());
  }
}
