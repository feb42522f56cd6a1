#include "engine/functions/support/java_string.h"

#include <unicode/ucasemap.h>
#include <unicode/uchar.h>

#include "engine/functions/table.h"
#include "engine/values/byte_marks.h"

namespace drover {
namespace {

// The byte at which the unit's character starts, and whether the unit is the second half of that character.
struct Place {
  size_t byte;
  bool insidePair;
};

Place placeOfUnit(std::string_view text, size_t unit) {
  if (isAscii(text.substr(0, unit))) return {std::min(unit, text.size()), false};
  std::string_view rest = text;
  for (; unit > 0 && !rest.empty(); --unit) {
    if (static_cast<uint8_t>(rest[0]) >= 0xF0 && --unit == 0) return {text.size() - rest.size(), true};
    takeCodePoint(rest);
  }
  return {text.size() - rest.size(), false};
}

std::string_view changeUnicodeCase(std::string_view text, LetterCase to, Arena& arena) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<UCaseMap, decltype(&ucasemap_close)> rules(ucasemap_open("", 0, &status),
                                                                                ucasemap_close);
  const size_t room = std::min<size_t>(3 * text.size(), INT32_MAX);  // no character grows more
  char* out = arena.allocate(room);
  const auto change = to == LetterCase::Upper ? ucasemap_utf8ToUpper : ucasemap_utf8ToLower;
  const size_t size = change(rules.get(), out, room, text.data(), text.size(), &status);
  if (U_FAILURE(status)) failCall(u_errorName(status));
  return {out, size};
}

char32_t changeCharacterCase(char32_t c, LetterCase to) {
  return to == LetterCase::Upper ? u_toupper(c) : u_tolower(c);
}

}  // namespace

std::string_view changeCase(std::string_view text, LetterCase to, Arena& arena) {
  if (!isAscii(text)) return changeUnicodeCase(text, to, arena);
  const signed char first = to == LetterCase::Upper ? 'a' : 'A', last = to == LetterCase::Upper ? 'z' : 'Z';
  const size_t size = text.size();
  char* out = arena.allocate(std::max(size, sizeof(Lane)));
  const auto put = [&](size_t at, Lane bytes) {
    bytes ^= (bytes >= first) & (bytes <= last) & 0x20;
    std::memcpy(out + at, &bytes, sizeof bytes);
  };
  if (size < sizeof(Lane)) {
    put(0, loadShortLane(text.data(), size));
  } else {
    for (size_t at = 0; at + sizeof(Lane) < size; at += sizeof(Lane)) put(at, loadUnaligned<Lane>(text.data() + at));
    put(size - sizeof(Lane), loadUnaligned<Lane>(text.data() + size - sizeof(Lane)));
  }
  return {out, size};
}

std::string_view changeFirstCase(std::string_view text, LetterCase to, Arena& arena) {
  if (text.empty()) return text;
  std::string changed = encodeCodePoint(changeCharacterCase(takeCodePoint(text), to));
  return arena.copy(changed.append(text));
}

bool equalInAnyCase(std::string_view a, std::string_view b) {
  if (isAscii(a) && isAscii(b)) return equalsIgnoringCase(a, b);
  const auto folded = [](std::string_view& text) { return u_tolower(u_toupper(takeCodePoint(text))); };
  while (!a.empty() && !b.empty()) {
    if (folded(a) != folded(b)) return false;
  }
  return a.empty() && b.empty();
}

std::string_view sliceUnits(std::string_view text, size_t from, size_t to, Arena& arena) {
  if (from >= to) return "";
  const Place start = placeOfUnit(text, from), end = placeOfUnit(text, to);
  const size_t first = start.byte + (start.insidePair ? 4 : 0);
  const auto whole = text.substr(first, end.byte - first);
  if (!start.insidePair && !end.insidePair) return whole;
  return arena.copy((start.insidePair ? "?" : "") + std::string(whole) + (end.insidePair ? "?" : ""));
}

int32_t indexOf(std::string_view text, std::string_view wanted, int32_t from) {
  const Place start = placeOfUnit(text, std::max(from, 0));
  const size_t found = findBytes(text, wanted, start.byte + (start.insidePair ? 4 : 0));
  return found == text.npos ? -1 : static_cast<int32_t>(utf16Length(text.substr(0, found)));
}

int32_t lastIndexOf(std::string_view text, std::string_view wanted) {
  if (wanted.empty()) return utf16Length(text);
  size_t found = text.rfind(wanted[0]);
  while (found != text.npos && !sameBytes(text.substr(found, wanted.size()), wanted))
    found = text.substr(0, found).rfind(wanted[0]);
  return found == text.npos ? -1 : static_cast<int32_t>(utf16Length(text.substr(0, found)));
}

}  // namespace drover
