package org.joda.time;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.TimeZone;

/** A named time zone or a fixed offset. */
public class DateTimeZone implements Serializable {
  public static final DateTimeZone UTC = new DateTimeZone(ZoneOffset.UTC);
  private static DateTimeZone standard = UTC;

  private final ZoneId id;

  DateTimeZone(ZoneId id) {
    this.id = id;
  }

  public static DateTimeZone getDefault() {
    return standard;
  }
  public static void setDefault(DateTimeZone zone) {
    standard = zone;
  }
  public static DateTimeZone forOffsetHours(int hours) {
    return forOffsetMillis(hours * 3_600_000);
  }
  public static DateTimeZone forOffsetMillis(int millis) {
    return new DateTimeZone(ZoneOffset.ofTotalSeconds(millis / 1000));
  }
  public static DateTimeZone forTimeZone(TimeZone zone) {
    return forID(zone.toZoneId().normalized().getId());
  }

  public static DateTimeZone forID(String name) {
    try {
      return name == null ? standard : name.equals("UTC") ? UTC : new DateTimeZone(ZoneId.of(name, ZoneId.SHORT_IDS));
    } catch (java.time.DateTimeException e) {
      throw new IllegalArgumentException("unknown time zone '" + name + "'", e);
    }
  }

  public String getID() {
    return id.equals(ZoneOffset.UTC) ? "UTC" : id.getId();
  }
  public int getOffset(long millis) {
    return 1000 * id.getRules().getOffset(java.time.Instant.ofEpochMilli(millis)).getTotalSeconds();
  }
  public int getOffset(ReadableInstant instant) {
    return getOffset(instant.getMillis());
  }
  public ZoneId toZoneId() {
    return id;
  }

  public TimeZone toTimeZone() {
    return TimeZone.getTimeZone(id);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof DateTimeZone && id.equals(((DateTimeZone) other).id);
  }
  @Override
  public int hashCode() {
    return id.hashCode();
  }
  @Override
  public String toString() {
    return getID();
  }
}
