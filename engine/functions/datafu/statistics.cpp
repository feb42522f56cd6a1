// DataFu's statistics.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/functions/datafu/page_rank.h"
#include "engine/functions/datafu/quantiles.h"
#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/fold.h"
#include "engine/values/text.h"

namespace drover {
namespace {

std::optional<double> variance(Row& row) {
  double count = 0, sum = 0, squares = 0;
  for (const Value tuple : row.members(0)) {
    const Value value = strictDouble(firstField(tuple));
    if (value.isNull()) continue;
    ++count;
    sum += value.asDouble();
    squares += value.asDouble() * value.asDouble();
  }
  return count == 0 ? std::nullopt : std::optional(squares / count - (sum / count) * (sum / count));
}

// How many standard deviations from the mean leave `tails` of a normal distribution outside.
double normalCriticalValue(double tails) {
  double low = 0, high = 40;
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) > tails ? low : high) = middle;
  }
  return high;
}

RowFunction wilsonInterval(const Call& call) {
  const double alpha = call.number(0);
  if (!(alpha > 0 && alpha < 1)) failCall("its DEFINE must give a significance between 0 and 1");
  return [alpha, z = normalCriticalValue(alpha)](Row& row) {
    const double hits = std::trunc(row.real(0)), trials = std::trunc(row.real(1));
    if (hits < 0 || hits > trials) failCall(fmt::format("{} successes in {} trials are impossible", hits, trials));
    const double share = hits / trials, pull = z * z / trials;
    const double centre = share + pull / 2, radius = z * std::sqrt((share * (1 - share) + pull / 4) / trials);
    // One away from either end, the Poisson bound is closer.
    const double edge = -std::log(1 - alpha) / trials;
    row.out.put(Value(trials == 0 ? 0 : hits == 1 ? edge : (centre - radius) / (1 + pull)));
    row.out.put(Value(trials == 0 ? 0 : hits == trials - 1 ? 1 - edge : (centre + radius) / (1 + pull)));
    return row.out.finish();
  };
}

// Entropy from how often each outcome occurs.
class Entropy {
 public:
  Entropy(std::string_view estimator, std::string_view base) : correctsBias_(estimator == "chaosh") {
    if (!correctsBias_ && estimator != "empirical")
      failCall(fmt::format("the estimator {} is not 'empirical' or 'chaosh'", quoteExcerpt(estimator)));
    if (base != "log" && base != "log2" && base != "log10")
      failCall(fmt::format("the base {} is not 'log', 'log2' or 'log10'", quoteExcerpt(base)));
    unit_ = base == "log2" ? std::numbers::ln2 : base == "log10" ? std::numbers::ln10 : 1;
  }

  double operator()(const std::vector<double>& counts) const {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const double coverage = correctsBias_ ? 1 - std::min<double>(std::ranges::count(counts, 1), total - 1) / total : 1;
    double sum = 0;
    for (const double count : counts) {
      const double share = coverage * count / total;
      sum -= share * std::log(share) / (correctsBias_ ? 1 - std::pow(1 - share, total) : 1);
    }
    return sum / unit_;
  }

 private:
  bool correctsBias_;
  double unit_;
};

std::vector<double> countOutcomes(Row& row, bool ofFirstField) {
  ValueIndex index(row.members(0).count(), row.arena);
  std::vector<double> counts;
  for (const Value tuple : row.members(0)) {
    const auto [number, isNew] = index.add(ofFirstField ? firstField(tuple) : tuple);
    if (isNew) counts.push_back(0);
    ++counts[number];
  }
  return counts;
}

FunctionTable::Setup entropyOfOutcomes(bool conditional) {
  return [conditional](const Call& call) -> RowFunction {
    return [conditional, entropy = Entropy(call.option(0, "empirical"), call.option(1, "log"))](Row& row) {
      return entropy(countOutcomes(row, false)) - (conditional ? entropy(countOutcomes(row, true)) : 0);
    };
  };
}

RowFunction entropyOfCounts(const Call& call) {
  return [entropy = Entropy("empirical", call.option(0, "log"))](Row& row) {
    std::vector<double> counts;
    for (const Value tuple : row.members(0)) {
      if (const Value count = firstField(tuple); !count.isNull() && requireNumber(count) > 0)
        counts.push_back(requireNumber(count));
    }
    return entropy(counts);
  };
}

}  // namespace

void addDataFuStatistics(FunctionTable& table) {
  table.enterPackage("datafu.pig.stats");
  constexpr std::string_view kToTuple = "(values: bag) -> tuple";
  table.add("Quantile", kToTuple,
            "Quantiles of a sorted bag; a whole rank is averaged with the next. `DEFINE` takes the points, or how many "
            "evenly spaced ones.",
            [](const Call& call) { return bindQuantile(call, call.options()); });
  table.add("Median", kToTuple, "`Quantile('0.5')`.", [](const Call& call) { return bindQuantile(call, {"0.5"}); });
  table.add("StreamingQuantile", kToTuple,
            "Quantiles of a bag in any order, never averaged. `DEFINE` is as for `Quantile`.",
            [](const Call& call) { return bindStreamingQuantile(call, call.options()); });
  table.add("StreamingMedian", kToTuple, "`StreamingQuantile('0.5')`.",
            [](const Call& call) { return bindStreamingQuantile(call, {"0.5"}); });
  table.add("VAR", "(values: bag) -> double", "The population variance of the values that are not null.", &variance);
  for (const auto* name : {"IntVAR", "LongVAR", "FloatVAR", "DoubleVAR"}) table.alias(name, "VAR");
  table.add("WilsonBinConf", "(successes: double, trials: double) -> (lower: double, upper: double)",
            "Wilson's confidence interval, at the significance in `DEFINE`.", wilsonInterval);

  table.enterPackage("datafu.pig.stats.entropy");
  table.add(
      "Entropy", "(outcomes: bag) -> double",
      "The entropy of the tuples. `DEFINE` takes `'empirical'` or `'chaosh'`, then `'log'`, `'log2'` or `'log10'`.",
      entropyOfOutcomes(false));
  table.add("CondEntropy", "(pairs: bag) -> double", "The entropy of the second field, given the first.",
            entropyOfOutcomes(true));
  table.add("EmpiricalCountEntropy", "(counts: bag) -> double",
            "The entropy of outcomes with these counts. `DEFINE` takes the base.", entropyOfCounts);

  table.enterPackage("datafu.pig.linkanalysis");
  table.add("PageRank", "(sources: bag) -> {(node: int, rank: float)}",
            "Ranks a graph of (source, {(target, weight)}). `DEFINE` takes names and values: `alpha`, `max_iters`, "
            "`tolerance`, `dangling_nodes`, `node_biasing`.",
            bindPageRank);
}

}  // namespace drover
