package org.joda.time;

/** A number of hours. */
public final class Hours {
  private final int count;

  private Hours(long count) {
    this.count = Math.toIntExact(count);
  }

  public static Hours hoursBetween(ReadableInstant start, ReadableInstant end) {
    return new Hours((end.getMillis() - start.getMillis()) / 3_600_000);
  }

  public int getHours() {
    return count;
  }
}
