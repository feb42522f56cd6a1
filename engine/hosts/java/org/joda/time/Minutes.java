package org.joda.time;

/** A number of minutes. */
public final class Minutes {
  private final int count;

  private Minutes(long count) {
    this.count = Math.toIntExact(count);
  }

  public static Minutes minutesBetween(ReadableInstant start, ReadableInstant end) {
    return new Minutes((end.getMillis() - start.getMillis()) / 60_000);
  }

  public int getMinutes() {
    return count;
  }
}
