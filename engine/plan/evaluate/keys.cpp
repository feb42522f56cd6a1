// op::Key: values as longs and bytes that compare as the values do.
#include <algorithm>

#include "engine/plan/evaluate/operations.h"
#include "engine/values/compare.h"
#include "engine/values/datetime.h"
#include "engine/values/ordered_bits.h"

namespace drover {
namespace {

// UTF-16 puts U+E000 to U+FFFF after the characters that need two units. Their first bytes are 0xEE and 0xEF, and
// moving those above 0xF4 gives UTF-8 the same order.
std::string_view inUtf16Order(std::string_view text, Arena& arena) {
  const auto isLate = [](char c) { return (c & 0xFE) == 0xEE; };
  if (std::ranges::none_of(text, isLate)) return text;
  char* moved = arena.allocate(text.size());
  std::ranges::transform(text, moved, [&](char c) { return isLate(c) ? static_cast<char>(c + 8) : c; });
  return {moved, text.size()};
}

template <class T, class Convert>
Kernel converting(Kind kind, Convert convert) {
  return [=](std::span<const Column> arguments, size_t rows, Arena& arena) {
    const Column keys{kind, arena.allocate<T>(rows), arguments[0].nulls};
    for (size_t row = 0; row < rows; ++row) {
      keys.as<T>()[row] = keys.nulls[row] ? T() : convert(arguments[0], row, arena);
    }
    return keys;
  };
}

Column encodedKeys(std::span<const Column> arguments, size_t rows, Arena& arena) {
  const Column keys{Kind::Bytes, arena.allocate<std::string_view>(rows), arguments[0].nulls};
  TextBuilder key(arena);
  for (size_t row = 0; row < rows; ++row) {
    if (!keys.nulls[row]) appendKey(arguments[0].value(row), key);
    keys.texts()[row] = key.finish();
  }
  return keys;
}

}  // namespace

Kernel keyKernel(Kind kind) {
  switch (kind) {
    case Kind::Float:
      return converting<int64_t>(Kind::Long,
                                 [](const Column& in, size_t row, Arena&) { return orderedBits(in.as<float>()[row]); });
    case Kind::Double:
      return converting<int64_t>(
          Kind::Long, [](const Column& in, size_t row, Arena&) { return orderedBits(in.as<double>()[row]); });
    case Kind::DateTime:
      return converting<int64_t>(
          Kind::Long, [](const Column& in, size_t row, Arena&) { return DateTime::decode(in.texts()[row]).millis; });
    case Kind::CharArray:
      return converting<std::string_view>(
          Kind::Bytes, [](const Column& in, size_t row, Arena& arena) { return inUtf16Order(in.texts()[row], arena); });
    default: return encodedKeys;
  }
}

}  // namespace drover
