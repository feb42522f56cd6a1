package org.joda.time;

/** A number of days. */
public final class Days {
  private final int count;

  private Days(long count) {
    this.count = Math.toIntExact(count);
  }

  /** Whole days on the wall clock of the start's zone. */
  public static Days daysBetween(ReadableInstant start, ReadableInstant end) {
    DateTimeZone zone = start.getZone();
    return new Days((end.getMillis() + zone.getOffset(end) - start.getMillis() - zone.getOffset(start)) / 86_400_000);
  }
  public int getDays() {
    return count;
  }
}
