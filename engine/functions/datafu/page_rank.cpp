#include "engine/functions/datafu/page_rank.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "engine/functions/support/bags.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

struct Options {
  double alpha = 0.85, tolerance = 1e-16;
  int64_t iterations = 150;
  bool spreadsDangling = false, biased = false;
};

struct Graph {
  struct Node {
    int32_t id;
    double outWeight = 0, bias = 0;
  };
  struct Edge {
    uint32_t from, to;
    double weight;
  };

  Graph(Members sources, bool biased) {
    std::unordered_map<int32_t, uint32_t> numbers;
    const auto numberOf = [&](Value field) {
      const auto [entry, isNew] = numbers.try_emplace(truncateTo<int32_t>(requireNumber(field)), nodes.size());
      if (isNew) nodes.push_back({.id = entry->first, .bias = biased ? 0.0 : 1.0});
      return entry->second;
    };
    for (const Value source : sources) {
      const uint32_t from = numberOf(firstField(source));
      if (biased) nodes[from].bias = requireNumber(source.members().at(2));
      for (const Value edge : requireMembers(source.members().at(1), Kind::Bag)) {
        constexpr double kLeastWeight = 1e-5;
        edges.push_back(
            {from, numberOf(firstField(edge)), std::max(requireNumber(edge.members().at(1)), kLeastWeight)});
        nodes[from].outWeight += edges.back().weight;
      }
    }
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

std::vector<double> rankNodes(const Graph& graph, const Options& options, const Context& context) {
  const size_t count = graph.nodes.size();
  double allBias = 0;
  for (const auto& node : graph.nodes) allBias += node.bias;
  std::vector<double> ranks(count, 1.0 / count), received;
  for (int64_t iteration = 0; iteration < options.iterations; ++iteration) {
    context.checkCancelled();
    double dangling = 0, change = 0;
    for (size_t i = 0; options.spreadsDangling && i < count; ++i)
      dangling += graph.nodes[i].outWeight == 0 ? ranks[i] : 0;
    received.assign(count, dangling / count);
    for (const auto& [from, to, weight] : graph.edges)
      received[to] += ranks[from] * weight / graph.nodes[from].outWeight;
    for (size_t i = 0; i < count; ++i) {
      const double rank = (1 - options.alpha) * graph.nodes[i].bias / allBias + options.alpha * received[i];
      change += std::abs(rank - std::exchange(ranks[i], rank));
    }
    if (change <= options.tolerance) break;
  }
  return ranks;
}

}  // namespace

RowFunction bindPageRank(const Call& call) {
  if (call.options().size() % 2 != 0) failCall("its DEFINE takes pairs of a name and a value");
  Options options;
  for (size_t i = 0; i < call.options().size(); i += 2) {  // the other settings only bound DataFu's memory
    const std::string& name = call.options()[i];
    if (name == "alpha") options.alpha = call.number(i + 1);
    if (name == "tolerance") options.tolerance = call.number(i + 1);
    if (name == "max_iters") options.iterations = call.whole(i + 1);
    if (name == "dangling_nodes") options.spreadsDangling = call.flag(i + 1, false);
    if (name == "node_biasing") options.biased = call.flag(i + 1, false);
  }
  return [options](Row& row) {
    const Graph graph(row.members(0), options.biased);
    const auto ranks = rankNodes(graph, options, row.context);
    for (size_t i = 0; i < ranks.size(); ++i)
      putTuple(row.out, {Value(graph.nodes[i].id), Value(static_cast<float>(ranks[i]))});
    return row.out.finish();
  };
}

}  // namespace drover
