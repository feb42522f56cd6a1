#include "engine/functions/datafu/quantiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/functions/support/bags.h"
#include "engine/values/cast.h"
#include "engine/values/ordered_bits.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

constexpr int64_t kFinestGrid = 100'000;

// Points from 0 to 1, which all lie on a grid of `intervals` equal steps.
struct Points {
  std::vector<double> values;
  int64_t intervals = 0;
};

Points bindPoints(const Call& call, const std::vector<std::string>& texts) {
  if (texts.empty()) failCall("its DEFINE must give the points, such as '0.5', or how many");
  Points points;
  std::vector<Field> fields;
  int64_t step = kFinestGrid;
  for (const auto& text : texts) {
    const double point = bytesToDouble(text).value_or(-1);
    if (texts.size() == 1 && point > 1 && point <= kFinestGrid + 1 && point == std::floor(point)) {
      points.intervals = static_cast<int64_t>(point) - 1;
      break;
    }
    if (!(point >= 0 && point <= 1)) failCall(fmt::format("the point {} is not between 0 and 1", quoteExcerpt(text)));
    points.values.push_back(point);
    step = std::gcd(step, std::llround(point * kFinestGrid));
    std::string name = "quantile_" + toText(Value(point));
    std::ranges::replace(name, '.', '_');
    fields.push_back({name, Kind::Double});
  }
  for (int64_t i = 0; points.intervals > 0 && i <= points.intervals; ++i) {
    points.values.push_back(static_cast<double>(i) / points.intervals);
    fields.push_back({fmt::format("quantile_{}", i), Kind::Double});
  }
  if (points.intervals == 0) points.intervals = kFinestGrid / step;
  call.returns(Type::tuple(fields));
  return points;
}

void readNumbers(Members bag, std::vector<double>& numbers) {
  numbers.clear();
  for (const Value tuple : bag) numbers.push_back(requireNumber(firstField(tuple)));
}

bool isLess(double a, double b) { return orderedBits(a) < orderedBits(b); }

// How many values DataFu holds before it starts to drop some.
size_t exactCapacity(int64_t intervals) {
  int m = 0;
  while (m * std::ldexp(1, m) + 0.5 <= 0x1p40 / intervals) ++m;
  return size_t{1} << (40 - m);
}

// Overwrites the values with those that DataFu's estimate keeps, each repeated as often as it counts. It sorts each
// full buffer and keeps every other value at twice the weight; two runs of one weight merge and thin the same way.
void thinAsDataFu(std::vector<double>& values, size_t capacity) {
  for (size_t end = capacity; end < values.size(); end += capacity) {
    for (size_t length = capacity, weight = 2; end % length == 0; length *= 2, weight *= 2) {
      const auto run = std::span(values).subspan(end - length, length);
      if (length == capacity) {
        std::ranges::sort(run, isLess);
      } else {
        std::ranges::inplace_merge(run, run.begin() + length / 2, isLess);
      }
      for (size_t i = 0; i < length; ++i) run[i] = run[i - i % weight];
    }
  }
}

}  // namespace

RowFunction bindQuantile(const Call& call, const std::vector<std::string>& points) {
  return [points = bindPoints(call, points).values,
          values = std::vector<double>()](Row& row) mutable -> std::optional<std::string_view> {
    readNumbers(row.members(0), values);
    if (values.empty()) return {};
    const auto count = static_cast<double>(values.size());
    const auto atRank = [&](double rank) { return values[static_cast<size_t>(std::clamp(rank, 1.0, count)) - 1]; };
    for (const double point : points) {
      const double middle = count * point + 0.5;
      row.out.put(Value((atRank(std::ceil(middle - 0.5)) + atRank(std::floor(middle + 0.5))) / 2));
    }
    return row.out.finish();
  };
}

// DataFu's estimate depends on the order of the values. Where the script fixes that order, Pig has one answer and we
// give it. Otherwise we give the exact quantile.
RowFunction bindStreamingQuantile(const Call& call, const std::vector<std::string>& points) {
  const Points grid = bindPoints(call, points);
  const size_t capacity = call.site.arguments[0].sorted ? exactCapacity(grid.intervals) : SIZE_MAX;
  return [grid, capacity, values = std::vector<double>()](Row& row) mutable -> std::optional<std::string_view> {
    readNumbers(row.members(0), values);
    if (values.empty()) return {};
    const auto [least, greatest] = std::ranges::minmax(values, isLess);
    thinAsDataFu(values, capacity);
    constexpr size_t kMostSelections = 8;
    const bool sorts = grid.values.size() > kMostSelections;
    if (sorts) std::ranges::sort(values, isLess);
    for (const double point : grid.values) {
      const int64_t step = std::llround(point * grid.intervals);
      const auto rank = static_cast<size_t>(std::ceil(step * (static_cast<double>(values.size()) / grid.intervals)));
      const auto chosen = values.begin() + std::clamp<size_t>(rank, 1, values.size()) - 1;
      if (!sorts) std::ranges::nth_element(values, chosen, isLess);
      row.out.put(Value(step == 0 ? least : step == grid.intervals ? greatest : *chosen));
    }
    return row.out.finish();
  };
}

}  // namespace drover
