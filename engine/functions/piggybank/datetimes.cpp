// Piggybank's functions on dates and times, which it holds as text.
#include <fmt/format.h>

#include "engine/functions/families.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/date_pattern.h"
#include "engine/functions/support/period.h"
#include "engine/values/text.h"

namespace drover {
namespace {

// Unlike ToDate, Piggybank takes no space in place of the T.
DateTime isoArgument(Row& row, size_t i) {
  if (row.text(i).contains(' '))
    failCall(fmt::format("{} is not an ISO 8601 datetime", quoteExcerpt(row.text(i))),
             "ToDate takes a space for the T");
  return requireIsoDateTime(row.text(i), row.zone());
}

std::string_view isoText(const DateTime& time, Row& row) {
  printIsoDateTime(time, row.out);
  return row.out.finish();
}

// The local time at which the unit that holds `wall` starts.
int64_t startOf(const TimeUnit& unit, const WallTime& wall) {
  if (unit.months > 0) return CivilDate{wall.date().year, unit.months == 1 ? wall.date().month : 1}.days() * kDayMillis;
  if (unit.millis == kWeekMillis) return (wall.days + 1 - WeekDate::ofDays(wall.days).day) * kDayMillis;
  return wall.local() - wall.millisOfDay % unit.millis;
}

RowFunction customToIso(const Call& /*call*/) {
  return [patterns = Cached<DatePattern>()](Row& row) mutable -> std::optional<std::string_view> {
    const auto time = patterns(row.text(1)).parse(row.text(0), row.zone(), {.keepsOffset = true});
    return time ? std::optional(isoText(*time, row)) : std::nullopt;
  };
}

RowFunction daysApart(const Call& /*call*/) {
  return [pattern = DatePattern("yyyyMMdd")](Row& row) -> std::optional<int32_t> {
    const auto end = pattern.parse(row.text(0), {}, {.allowsDayOverflow = true});
    const auto start = pattern.parse(row.text(1), {}, {.allowsDayOverflow = true});
    return end && start ? std::optional<int32_t>((end->millis - start->millis) / kDayMillis) : std::nullopt;
  };
}

RowFunction logDate(const Call& call) {
  const bool namesInput = call.options().size() > 1;
  const DatePattern from(namesInput ? call.options()[0] : "dd/MMM/yyyy:HH:mm:ss Z"),
      to(call.option(namesInput, "yyyy-MM-dd"));
  const auto zone = Zone::parse(call.option(2, "UTC"));
  if (!zone) failCall(fmt::format("unknown time zone {}", quoteExcerpt(call.options()[2])));
  return [from, to, zone = *zone](Row& row) -> std::optional<std::string_view> {
    const auto time = from.parse(row.text(0), zone, {.allowsSkippedTime = true, .allowsDayOverflow = true});
    if (!time) return {};
    to.print({time->millis, zone}, row.out);
    return row.out.finish();
  };
}

}  // namespace

void addPiggybankDateTimes(FunctionTable& table) {
  table.enterPackage(piggybankPackage(".datetime"));
  table.add("DiffDate", "(end: chararray, start: chararray) -> int", "Days between two dates of the form `yyyyMMdd`.",
            daysApart);

  table.enterPackage(piggybankPackage(".datetime.convert"));
  table.add("ISOToUnix", "(iso: chararray) -> long", "Milliseconds since 1970.",
            [](Row& row) { return isoArgument(row, 0).millis; });
  table.add("UnixToISO", "(milliseconds: long) -> chararray", "As ISO 8601 text.",
            [](Row& row) { return isoText({row.get<int64_t>(0), row.zone()}, row); });
  table.add("CustomFormatToISO", "(text: chararray, pattern: chararray) -> chararray",
            "As ISO 8601 text, with its offset; null if it does not parse.", customToIso);

  const auto units = std::span(kTimeUnits).first(std::size(kTimeUnits) - 1);  // not milliseconds
  table.enterPackage(piggybankPackage(".datetime.truncate"));
  for (const TimeUnit& unit : units) {
    const auto singular = unit.name.substr(0, unit.name.size() - 1);
    table.add(fmt::format("ISOTo{}", singular), "(iso: chararray) -> chararray",
              fmt::format("The start of its {}.", lowerCase(singular)), [unit](Row& row) {
                const DateTime time = isoArgument(row, 0);
                return isoText({resolveLocalTime(startOf(unit, WallTime(time)), time.zone), time.zone}, row);
              });
  }

  table.enterPackage(piggybankPackage(".datetime.diff"));
  for (const TimeUnit& unit : units) {
    if (unit.millis == kWeekMillis) continue;
    table.add(fmt::format("ISO{}Between", unit.name), "(end: chararray, start: chararray) -> long",
              fmt::format("`{}Between` for ISO 8601 text.", unit.name), [unit](Row& row) {
                return unit.between({isoArgument(row, 0).millis, row.zone()}, {isoArgument(row, 1).millis, row.zone()});
              });
  }

  table.enterPackage(piggybankPackage(".util.apachelogparser"));
  table.add("DateExtractor", "(time: chararray) -> chararray",
            "A log's time as `yyyy-MM-dd` in UTC. `DEFINE` takes another pattern, or an input pattern, an output "
            "pattern and a zone.",
            logDate);
}

}  // namespace drover
