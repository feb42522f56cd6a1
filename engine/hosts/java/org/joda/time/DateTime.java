package org.joda.time;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.ISODateTimeFormat;

/** Pig's datetime: a moment, and the zone that it is shown in. */
public final class DateTime implements ReadableInstant, Serializable {
  private final ZonedDateTime time;

  private DateTime(ZonedDateTime time) {
    this.time = time;
  }

  public DateTime() {
    this(System.currentTimeMillis());
  }
  public DateTime(DateTimeZone zone) {
    this(System.currentTimeMillis(), zone);
  }
  public DateTime(long millis) {
    this(millis, null);
  }
  public DateTime(long millis, DateTimeZone zone) {
    this(java.time.Instant.ofEpochMilli(millis).atZone(orDefault(zone)));
  }

  /** From ISO text, a Long, a Date, a Calendar or another moment. */
  public DateTime(Object moment) {
    this(moment, moment instanceof ReadableInstant ? ((ReadableInstant) moment).getZone() : null);
  }
  public DateTime(Object moment, DateTimeZone zone) {
    this(millisOf(moment, zone), zone);
  }

  public DateTime(int year, int month, int day, int hour, int minute) {
    this(year, month, day, hour, minute, 0);
  }
  public DateTime(int year, int month, int day, int hour, int minute, DateTimeZone zone) {
    this(year, month, day, hour, minute, 0, zone);
  }
  public DateTime(int year, int month, int day, int hour, int minute, int second) {
    this(year, month, day, hour, minute, second, 0);
  }
  public DateTime(int year, int month, int day, int hour, int minute, int second, DateTimeZone zone) {
    this(year, month, day, hour, minute, second, 0, zone);
  }
  public DateTime(int year, int month, int day, int hour, int minute, int second, int millis) {
    this(year, month, day, hour, minute, second, millis, null);
  }
  public DateTime(int year, int month, int day, int hour, int minute, int second, int millis, DateTimeZone zone) {
    this(ZonedDateTime.of(year, month, day, hour, minute, second, millis * 1_000_000, orDefault(zone)));
  }

  public static DateTime now() {
    return new DateTime();
  }
  public static DateTime now(DateTimeZone zone) {
    return new DateTime(zone);
  }
  public static DateTime parse(String text) {
    return parse(text, ISODateTimeFormat.dateTimeParser().withOffsetParsed());
  }
  public static DateTime parse(String text, DateTimeFormatter format) {
    return format.parseDateTime(text);
  }

  private static ZoneId orDefault(DateTimeZone zone) {
    return (zone == null ? DateTimeZone.getDefault() : zone).toZoneId();
  }

  private static long millisOf(Object moment, DateTimeZone zone) {
    if (moment == null)
      return System.currentTimeMillis();
    if (moment instanceof Long)
      return (Long) moment;
    if (moment instanceof ReadableInstant)
      return ((ReadableInstant) moment).getMillis();
    if (moment instanceof Date)
      return ((Date) moment).getTime();
    if (moment instanceof java.util.Calendar)
      return ((java.util.Calendar) moment).getTimeInMillis();
    if (moment instanceof String)
      return ISODateTimeFormat.dateTimeParser().withZone(zone).parseMillis((String) moment);
    throw new IllegalArgumentException("a " + moment.getClass().getName() + " is not a moment");
  }

  public long getMillis() {
    return time.toInstant().toEpochMilli();
  }
  public DateTimeZone getZone() {
    return new DateTimeZone(time.getZone());
  }
  public int getYear() {
    return time.getYear();
  }
  public int getMonthOfYear() {
    return time.getMonthValue();
  }
  public int getDayOfYear() {
    return time.getDayOfYear();
  }
  public int getDayOfMonth() {
    return time.getDayOfMonth();
  }
  public int getDayOfWeek() {
    return time.getDayOfWeek().getValue();
  }
  public int getWeekyear() {
    return time.get(java.time.temporal.IsoFields.WEEK_BASED_YEAR);
  }
  public int getWeekOfWeekyear() {
    return time.get(java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR);
  }
  public int getHourOfDay() {
    return time.getHour();
  }
  public int getMinuteOfDay() {
    return 60 * time.getHour() + time.getMinute();
  }
  public int getMinuteOfHour() {
    return time.getMinute();
  }
  public int getSecondOfDay() {
    return time.toLocalTime().toSecondOfDay();
  }
  public int getSecondOfMinute() {
    return time.getSecond();
  }
  public int getMillisOfSecond() {
    return time.getNano() / 1_000_000;
  }

  public DateTime plus(long millis) {
    return new DateTime(getMillis() + millis, getZone());
  }
  public DateTime plusYears(int count) {
    return new DateTime(time.plusYears(count));
  }
  public DateTime plusMonths(int count) {
    return new DateTime(time.plusMonths(count));
  }
  public DateTime plusWeeks(int count) {
    return new DateTime(time.plusWeeks(count));
  }
  public DateTime plusDays(int count) {
    return new DateTime(time.plusDays(count));
  }
  public DateTime plusHours(int count) {
    return new DateTime(time.plusHours(count));
  }
  public DateTime plusMinutes(int count) {
    return new DateTime(time.plusMinutes(count));
  }
  public DateTime plusSeconds(int count) {
    return new DateTime(time.plusSeconds(count));
  }
  public DateTime plusMillis(int count) {
    return plus(count);
  }
  public DateTime minus(long millis) {
    return plus(-millis);
  }
  public DateTime minusYears(int count) {
    return plusYears(-count);
  }
  public DateTime minusMonths(int count) {
    return plusMonths(-count);
  }
  public DateTime minusWeeks(int count) {
    return plusWeeks(-count);
  }
  public DateTime minusDays(int count) {
    return plusDays(-count);
  }
  public DateTime minusHours(int count) {
    return plusHours(-count);
  }
  public DateTime minusMinutes(int count) {
    return plusMinutes(-count);
  }
  public DateTime minusSeconds(int count) {
    return plusSeconds(-count);
  }
  public DateTime minusMillis(int count) {
    return plus(-count);
  }

  public DateTime withZone(DateTimeZone zone) {
    return new DateTime(getMillis(), zone);
  }
  public DateTime toDateTime(DateTimeZone zone) {
    return withZone(zone);
  }
  public DateTime withZoneRetainFields(DateTimeZone zone) {
    return new DateTime(time.withZoneSameLocal(orDefault(zone)));
  }
  public DateTime withYear(int year) {
    return new DateTime(time.withYear(year));
  }
  public DateTime withMonthOfYear(int month) {
    return new DateTime(time.withMonth(month));
  }
  public DateTime withDayOfMonth(int day) {
    return new DateTime(time.withDayOfMonth(day));
  }
  public DateTime withDayOfWeek(int day) {
    return new DateTime(time.with(java.time.DayOfWeek.of(day)));
  }
  public DateTime withHourOfDay(int hour) {
    return new DateTime(time.withHour(hour));
  }
  public DateTime withMinuteOfHour(int minute) {
    return new DateTime(time.withMinute(minute));
  }
  public DateTime withSecondOfMinute(int second) {
    return new DateTime(time.withSecond(second));
  }
  public DateTime withMillisOfSecond(int millis) {
    return new DateTime(time.withNano(millis * 1_000_000));
  }
  public DateTime withTimeAtStartOfDay() {
    return new DateTime(time.toLocalDate().atStartOfDay(time.getZone()));
  }

  public Date toDate() {
    return new Date(getMillis());
  }
  public String toString(String pattern) {
    return DateTimeFormat.forPattern(pattern).print(this);
  }
  public String toString(DateTimeFormatter format) {
    return format.print(this);
  }

  @Override
  public String toString() {
    return ISODateTimeFormat.dateTime().print(this);
  }
  @Override
  public boolean equals(Object other) {
    return other instanceof DateTime && time.equals(((DateTime) other).time);
  }
  @Override
  public int hashCode() {
    return time.hashCode();
  }
}
