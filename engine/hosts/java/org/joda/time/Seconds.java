package org.joda.time;

/** A number of seconds. */
public final class Seconds {
  private final int count;

  Seconds(int count) {
    this.count = count;
  }

  public static Seconds secondsBetween(ReadableInstant start, ReadableInstant end) {
    return new Seconds(Math.toIntExact((end.getMillis() - start.getMillis()) / 1000));
  }
  public int getSeconds() {
    return count;
  }
}
