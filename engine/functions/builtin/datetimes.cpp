// Pig's functions on datetimes.
#include <fmt/format.h>

#include "engine/functions/families.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/date_pattern.h"
#include "engine/functions/support/period.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

struct NamedZone {
  explicit NamedZone(std::string_view name) {
    const auto found = Zone::parse(name);
    if (!found)
      failCall(fmt::format("unknown time zone {}", quoteExcerpt(name)),
               "write one such as '+05:30' or 'Europe/Berlin'");
    zone = *found;
  }
  Zone zone;
};

RowFunction fromPattern(const Call& call) {
  return [pattern = CompiledArgument<DatePattern>(call, 1),
          named = CompiledArgument<NamedZone>(call, 2)](Row& row) mutable {
    const bool namesZone = row.size() > 2;
    const Zone& zone = namesZone ? named(row).zone : row.zone();
    const auto time = pattern(row).parse(row.text(0), zone, {.allowsSkippedTime = namesZone});
    if (!time) {
      failCall(fmt::format("{} is not a datetime of the pattern {} in {}", quoteExcerpt(row.text(0)),
                           quoteExcerpt(row.text(1)), zone.name()));
    }
    return *time;
  };
}

RowFunction fromMillis(const Call& call) {
  if (const Argument& argument = call.site.arguments[0]; isByteArray(argument.type.kind()) && !argument.constant) {
    failCall("an untyped argument could be milliseconds or ISO 8601 text", "cast it to long or chararray");
  }
  return [](Row& row) { return DateTime{row.get<int64_t>(0), row.zone()}; };
}

RowFunction toPattern(const Call& call) {
  return [pattern = CompiledArgument<DatePattern>(call, 1)](Row& row) mutable {
    pattern(row).print(row.time(0), row.out);
    return row.out.finish();
  };
}

FunctionTable::Setup shifting(int sign) {
  return [sign](const Call& call) -> RowFunction {
    return [period = CompiledArgument<Period>(call, 1), sign](Row& row) mutable {
      return period(row).addTo(row.time(0), sign);
    };
  };
}

RowFunction currentTime(const Call& call) {
  const auto& properties = call.site.settings.properties;
  const auto started = properties.find("pig.job.submitted.timestamp");
  const int64_t millis =
      (started == properties.end() ? std::nullopt : parseInteger(started->second)).value_or(currentMillis());
  return [millis](Row& row) { return DateTime{millis, row.zone()}; };
}

void addField(FunctionTable& table, std::string_view name, std::string_view summary, auto field) {
  table.add(name, "(time: datetime) -> int", summary, [field](Row& row) { return field(WallTime(row.time(0))); });
}

}  // namespace

void addDateTimes(FunctionTable& table) {
  table.add("ToDate", "(milliseconds: long) -> datetime",
            "From milliseconds since 1970, ISO 8601 text, or text of a Joda-Time pattern. Text that does not parse "
            "fails the job.",
            fromMillis);
  table.overload("(iso: chararray) -> datetime", [](Row& row) { return requireIsoDateTime(row.text(0), row.zone()); });
  table.overload("(text: chararray, pattern: chararray, [zone: chararray]) -> datetime", fromPattern);
  for (const auto* name : {"ToDate2ARGS", "ToDate3ARGS"}) table.alias(name, "ToDate");
  table.add("ToDateISO", "(iso: chararray) -> datetime", "`ToDate` for this type.",
            [](Row& row) { return requireIsoDateTime(row.text(0), row.zone()); });
  table.add("ToString", "(time: datetime) -> chararray", "As ISO 8601 text, or by a Joda-Time pattern.", [](Row& row) {
    printIsoDateTime(row.time(0), row.out);
    return row.out.finish();
  });
  table.overload("(time: datetime, pattern: chararray) -> chararray", toPattern);
  table.add("ToMilliSeconds", "(time: datetime) -> long", "Milliseconds since 1970.",
            [](Row& row) { return row.time(0).millis; });
  table.add("ToUnixTime", "(time: datetime) -> long", "Whole seconds since 1970.",
            [](Row& row) { return row.time(0).millis / kSecondMillis; });
  table.add("CurrentTime", "() -> datetime", "When the run started.", currentTime);

  addField(table, "GetYear", "The year, in the value's own zone like the other fields.",
           [](const WallTime& t) -> int32_t { return t.date().year; });
  addField(table, "GetMonth", "From 1 to 12.", [](const WallTime& t) { return t.date().month; });
  addField(table, "GetDay", "The day of the month.", [](const WallTime& t) { return t.date().day; });
  addField(table, "GetHour", "From 0 to 23.", [](const WallTime& t) { return t.hour(); });
  addField(table, "GetMinute", "From 0 to 59.", [](const WallTime& t) { return t.minute(); });
  addField(table, "GetSecond", "From 0 to 59.", [](const WallTime& t) { return t.second(); });
  addField(table, "GetMilliSecond", "From 0 to 999.", [](const WallTime& t) { return t.millisecond(); });
  addField(table, "GetWeek", "The ISO week.", [](const WallTime& t) { return WeekDate::ofDays(t.days).week; });
  addField(table, "GetWeekYear", "The year of the ISO week.",
           [](const WallTime& t) -> int32_t { return WeekDate::ofDays(t.days).year; });

  for (const TimeUnit& unit : kTimeUnits) {
    table.add(fmt::format("{}Between", unit.name), "(end: datetime, start: datetime) -> long",
              fmt::format("Whole {} from `start` to `end`.", lowerCase(unit.name)),
              [unit](Row& row) { return unit.between(row.time(0), row.time(1)); });
  }
  table.add("AddDuration", "(time: datetime, period: chararray) -> datetime",
            "Adds an ISO 8601 period such as `P1M` or `PT-90M`, field by field.", shifting(1));
  table.add("SubtractDuration", "(time: datetime, period: chararray) -> datetime", "Subtracts an ISO 8601 period.",
            shifting(-1));
}

}  // namespace drover
