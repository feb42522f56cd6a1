package org.joda.time.format;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.ReadableInstant;

/** Parses and prints datetimes. */
public class DateTimeFormatter {
  // Each moves the date within those before it.
  private static final TemporalField[] DATE_FIELDS = {
      ChronoField.YEAR, ChronoField.MONTH_OF_YEAR, ChronoField.DAY_OF_MONTH, ChronoField.DAY_OF_YEAR};
  private static final TemporalField[] TIME_FIELDS = {ChronoField.AMPM_OF_DAY, ChronoField.HOUR_OF_AMPM,
      ChronoField.CLOCK_HOUR_OF_AMPM, ChronoField.CLOCK_HOUR_OF_DAY, ChronoField.HOUR_OF_DAY,
      ChronoField.MINUTE_OF_HOUR, ChronoField.SECOND_OF_MINUTE, ChronoField.NANO_OF_SECOND};

  private final java.time.format.DateTimeFormatter printer;
  private final java.time.format.DateTimeFormatter parser;
  private final DateTimeZone zone;
  private final boolean keepsOffset;

  DateTimeFormatter(DateTimeFormatterBuilder printer, DateTimeFormatterBuilder parser) {
    this(printer.toFormatter(Locale.US), parser.toFormatter(Locale.US), null, false);
  }

  private DateTimeFormatter(java.time.format.DateTimeFormatter printer, java.time.format.DateTimeFormatter parser,
      DateTimeZone zone, boolean keepsOffset) {
    this.printer = printer;
    this.parser = parser;
    this.zone = zone;
    this.keepsOffset = keepsOffset;
  }

  public DateTimeFormatter withZone(DateTimeZone zone) {
    return new DateTimeFormatter(printer, parser, zone, false);
  }

  public DateTimeFormatter withZoneUTC() {
    return withZone(DateTimeZone.UTC);
  }

  public DateTimeFormatter withOffsetParsed() {
    return new DateTimeFormatter(printer, parser, null, true);
  }

  public DateTimeFormatter withLocale(Locale locale) {
    return new DateTimeFormatter(printer.withLocale(locale), parser.withLocale(locale), zone, keepsOffset);
  }

  public DateTime parseDateTime(String text) {
    try {
      ParsePosition position = new ParsePosition(0);
      TemporalAccessor fields = parser.parseUnresolved(text, position);
      if (fields != null && position.getIndex() == text.length())
        return resolve(fields);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("'" + text + "' is not a datetime: " + e.getMessage(), e);
    }
    throw new IllegalArgumentException("'" + text + "' is not a datetime of this format");
  }

  private DateTime resolve(TemporalAccessor fields) {
    LocalTime time = LocalTime.MIDNIGHT;
    for (TemporalField field : TIME_FIELDS)
      time = fields.isSupported(field) ? time.with(field, fields.getLong(field)) : time;
    LocalDateTime local = dateOf(fields).atTime(time);
    ZoneId named = fields.query(TemporalQueries.zoneId());
    ZoneOffset offset = fields.query(TemporalQueries.offset());
    DateTimeZone shown = zone != null ? zone
        : named != null               ? DateTimeZone.forID(named.getId())
                                      : DateTimeZone.getDefault();
    if (offset != null && keepsOffset)
      shown = DateTimeZone.forOffsetMillis(1000 * offset.getTotalSeconds());
    ZoneId written = offset != null ? offset : named != null ? named : shown.toZoneId();
    if (written.getRules().getValidOffsets(local).isEmpty())
      throw new DateTimeException("clocks skip that time in " + written);
    return new DateTime(local.atZone(written).toInstant().toEpochMilli(), shown);
  }

  /** A month or day without a year is in 2000. */
  private static LocalDate dateOf(TemporalAccessor fields) {
    LocalDate date = null;
    for (TemporalField field : DATE_FIELDS) {
      if (fields.isSupported(field))
        date = (date == null ? LocalDate.of(2000, 1, 1) : date).with(field, fields.getLong(field));
    }
    if (fields.isSupported(IsoFields.WEEK_BASED_YEAR) || fields.isSupported(IsoFields.WEEK_OF_WEEK_BASED_YEAR)) {
      throw new UnsupportedOperationException("parsing weeks needs a registered joda-time jar");
    }
    if (date == null)
      date = LocalDate.of(1970, 1, 1);
    return fields.isSupported(ChronoField.DAY_OF_WEEK)
        ? date.with(ChronoField.DAY_OF_WEEK, fields.getLong(ChronoField.DAY_OF_WEEK))
        : date;
  }

  public long parseMillis(String text) {
    return parseDateTime(text).getMillis();
  }

  public String print(long millis) {
    return print(new DateTime(millis));
  }

  public String print(ReadableInstant instant) {
    return printer.format(
        Instant.ofEpochMilli(instant.getMillis()).atZone((zone == null ? instant.getZone() : zone).toZoneId()));
  }
}
