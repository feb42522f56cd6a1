#include "engine/values/date_layout.h"

#include "engine/values/text.h"

namespace drover {
namespace {

constexpr size_t monthSlot(const char* name) { return (name[1] + name[2]) & 31; }  // differs for all twelve

// Zero unless the three letters start a month's name.
int monthNamed(const char* name) {
  static constexpr auto kMonths = [] {
    std::array<uint8_t, 32> months{};
    for (size_t i = 0; i < std::size(kMonthNames); ++i) months[monthSlot(kMonthNames[i].data())] = i;
    return months;
  }();
  const int month = kMonths[monthSlot(name)];
  return std::memcmp(name, kMonthNames[month].data(), 3) == 0 ? month + 1 : 0;
}

}  // namespace

std::optional<int64_t> DateLayout::parse(std::string_view text) const {
  if (text.size() != size_ || size_ < 8 || starts_[0] < 0) return {};
  uint64_t misfits = 0;
  for (size_t next = 0; next < size_; next += 8) {
    const size_t at = std::min(next, size_ - 8);
    const uint64_t excess = loadUnaligned<uint64_t>(text.data() + at) ^ loadUnaligned<uint64_t>(blank_.data() + at);
    misfits |= excess | (excess + (0x7F7F7F7F7F7F7F7F - loadUnaligned<uint64_t>(slack_.data() + at)));
  }
  if ((misfits & 0x8080808080808080) != 0) return {};
  const auto pairAt = [&](int at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const auto field = [&](size_t index, int otherwise) {
    return starts_[index] < 0 ? otherwise : pairAt(starts_[index]);
  };
  const int month = namesMonth_ ? monthNamed(text.data() + starts_[1]) : field(1, 1);
  const CivilDate date{pairAt(starts_[0]) * 100 + pairAt(starts_[0] + 2), month, field(2, 1)};
  const int hour = field(3, 0), minute = field(4, 0), second = field(5, 0);
  const int millisecond = starts_[6] < 0 ? 0 : pairAt(starts_[6]) * 10 + (text[starts_[6] + 2] - '0');
  if (!date.exists() || hour > 23 || minute > 59 || second > 59) return {};
  return date.days() * kDayMillis + hour * kHourMillis + minute * kMinuteMillis + second * kSecondMillis + millisecond;
}

bool DateLayout::print(const WallTime& wall, TextBuilder& out) const {
  const CivilDate date = wall.date();
  if (date.year < 0 || date.year > 9999) return false;
  char* text = out.reserve(kLongest);
  std::memcpy(text, blank_.data(), kLongest);
  const auto put = [&](size_t index, unsigned pair, int offset = 0) {
    if (starts_[index] >= 0) putTwoDigits(text + starts_[index] + offset, pair);
  };
  put(0, date.year / 100);
  put(0, date.year % 100, 2);
  put(1, date.month);
  if (namesMonth_) std::memcpy(text + starts_[1], kMonthNames[date.month - 1].data(), 3);
  put(2, date.day);
  put(3, wall.hour());
  put(4, wall.minute());
  put(5, wall.second());
  put(6, wall.millisecond() / 10);
  put(6, wall.millisecond() % 100, 1);
  out.advance(size_);
  return true;
}

}  // namespace drover
