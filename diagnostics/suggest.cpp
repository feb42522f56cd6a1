#include "diagnostics/suggest.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace drover {
namespace {

constexpr size_t kLongestName = 200;

// Edit distance that ignores case and counts a swap of neighbours as one edit.
size_t distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string didYouMean(std::string_view typed, const std::vector<std::string>& known) {
  if (typed.size() > kLongestName) return {};
  const std::string* best = nullptr;
  size_t least = (typed.size() + 1) / 3 + 1;
  for (const auto& name : known) {
    if (name == typed || name.size() > kLongestName) continue;
    if (const size_t edits = distance(typed, name); edits < least) {
      least = edits;
      best = &name;
    }
  }
  return best ? "did you mean '" + *best + "'?" : "";
}

}  // namespace drover
