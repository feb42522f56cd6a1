package org.joda.time.format;

import java.time.Year;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a formatter from one of Joda's patterns, whose letters differ from those of java.time. */
public class DateTimeFormat {
  private static final Pattern TOKEN = Pattern.compile("([a-zA-Z])\\1*|'(?:[^']|'')*'|[^']");
  private static final String NUMERIC_LETTERS = "yYxwMdDeHhkKms";
  private static final TemporalField[] NUMERIC_FIELDS = {ChronoField.YEAR, ChronoField.YEAR, IsoFields.WEEK_BASED_YEAR,
      IsoFields.WEEK_OF_WEEK_BASED_YEAR, ChronoField.MONTH_OF_YEAR, ChronoField.DAY_OF_MONTH, ChronoField.DAY_OF_YEAR,
      ChronoField.DAY_OF_WEEK, ChronoField.HOUR_OF_DAY, ChronoField.CLOCK_HOUR_OF_AMPM, ChronoField.CLOCK_HOUR_OF_DAY,
      ChronoField.HOUR_OF_AMPM, ChronoField.MINUTE_OF_HOUR, ChronoField.SECOND_OF_MINUTE};
  private static final int MOST_REMEMBERED = 500;
  private static final Map<String, DateTimeFormatter> KNOWN = new ConcurrentHashMap<>();

  public static DateTimeFormatter forPattern(String pattern) {
    if (KNOWN.size() > MOST_REMEMBERED)
      KNOWN.clear();
    return KNOWN.computeIfAbsent(
        pattern, unused -> new DateTimeFormatter(translate(pattern, false), translate(pattern, true)));
  }

  private static DateTimeFormatterBuilder translate(String pattern, boolean parses) {
    List<String> tokens = new ArrayList<>();
    for (Matcher token = TOKEN.matcher(pattern); token.find();) tokens.add(token.group());
    DateTimeFormatterBuilder out = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (int i = 0; i < tokens.size(); i++) {
      if (isNumber(tokens.get(i))) {
        addNumber(tokens.get(i), parses && (i + 1 == tokens.size() || !isNumber(tokens.get(i + 1))), parses, out);
      } else {
        addText(tokens.get(i), parses, out);
      }
    }
    return out;
  }

  private static boolean isNumber(String token) {
    return (NUMERIC_LETTERS + "S").indexOf(token.charAt(0)) >= 0 && !token.startsWith("MMM");
  }

  /** A number that no other follows may be read from fewer digits than its pattern has. */
  private static void addNumber(String token, boolean anyWidth, boolean parses, DateTimeFormatterBuilder out) {
    int width = token.length();
    if (token.charAt(0) == 'S') {
      out.appendFraction(ChronoField.NANO_OF_SECOND, anyWidth ? 1 : width, width, false);
      return;
    }
    TemporalField field = NUMERIC_FIELDS[NUMERIC_LETTERS.indexOf(token.charAt(0))];
    if (width == 2 && "yYx".indexOf(token.charAt(0)) >= 0) {
      out.appendValueReduced(field, 2, 2, Year.now().getValue() - 80);
    } else if (parses && !anyWidth && width > 1) {
      out.appendValue(field, width);
    } else {
      out.appendValue(field, anyWidth ? 1 : width, 9, SignStyle.NORMAL);
    }
  }

  private static void addText(String token, boolean parses, DateTimeFormatterBuilder out) {
    char letter = token.charAt(0);
    TextStyle style = token.length() >= 4 ? TextStyle.FULL : TextStyle.SHORT;
    ChronoField named = letter == 'M' ? ChronoField.MONTH_OF_YEAR : ChronoField.DAY_OF_WEEK;
    if ((letter == 'M' || letter == 'E') && parses) {
      out.parseLenient().appendText(named, style).parseStrict();
    } else if (letter == 'M' || letter == 'E') {
      out.appendText(named, style);
    } else if (letter == 'a' || letter == 'G') {
      out.appendText(letter == 'a' ? ChronoField.AMPM_OF_DAY : ChronoField.ERA, TextStyle.SHORT);
    } else if (letter == 'z') {
      out.appendZoneText(style);
    } else if (letter == 'Z' && token.length() >= 3) {
      out.appendZoneId();
    } else if (letter == 'Z' && parses) {
      out.appendPattern(ISODateTimeFormat.ANY_OFFSET);
    } else if (letter == 'Z') {
      out.appendPattern(token.length() == 1 ? "xx" : "xxx");
    } else if (token.matches("[a-zA-Z]+")) {
      throw new IllegalArgumentException("the date pattern letter " + letter + " needs a registered joda-time jar");
    } else {
      out.appendLiteral(letter != '\'' ? token
              : token.equals("''")     ? "'"
                                       : token.substring(1, token.length() - 1).replace("''", "'"));
    }
  }
}
