package org.joda.time.format;

import drover.host.Engine;
import java.util.Locale;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.ReadableInstant;

/** Parses and prints datetimes by asking the engine for ToDate and ToString, which have Joda's patterns. */
public class DateTimeFormatter {
  private final String pattern; // null for ISO 8601
  private final DateTimeZone zone;
  private final boolean keepsOffset;

  DateTimeFormatter(String pattern, DateTimeZone zone, boolean keepsOffset) {
    this.pattern = pattern;
    this.zone = zone;
    this.keepsOffset = keepsOffset;
  }

  public DateTimeFormatter withZone(DateTimeZone zone) {
    return new DateTimeFormatter(pattern, zone, false);
  }
  public DateTimeFormatter withZoneUTC() {
    return withZone(DateTimeZone.UTC);
  }

  public DateTimeFormatter withOffsetParsed() {
    if (pattern != null)
      throw new UnsupportedOperationException("withOffsetParsed on a pattern needs a registered joda-time jar");
    return new DateTimeFormatter(null, null, true);
  }

  public DateTimeFormatter withLocale(Locale locale) {
    if (!locale.getLanguage().matches("en|"))
      throw new UnsupportedOperationException("the locale " + locale + " needs a registered joda-time jar");
    return this;
  }

  public DateTime parseDateTime(String text) {
    DateTimeZone shown = zone == null ? DateTimeZone.getDefault() : zone;
    Object parsed = pattern == null ? Engine.call(shown, "ToDate", text) : Engine.call(shown, "ToDate", text, pattern);
    if (parsed == null)
      throw new IllegalArgumentException("'" + text + "' is not a datetime");
    return keepsOffset ? (DateTime) parsed : ((DateTime) parsed).withZone(shown);
  }
  public long parseMillis(String text) {
    return parseDateTime(text).getMillis();
  }

  public String print(long millis) {
    return print(new DateTime(millis));
  }
  public String print(ReadableInstant instant) {
    DateTime shown = new DateTime(instant.getMillis(), zone == null ? instant.getZone() : zone);
    return pattern == null ? shown.toString() : (String) Engine.call(shown.getZone(), "ToString", shown, pattern);
  }
}
