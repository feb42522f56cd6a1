#include "engine/pig/run/illustrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "engine/pig/run/sinks.h"
#include "engine/plan/walk.h"
#include "engine/values/cast.h"
#include "engine/values/print.h"

namespace drover::pig {
namespace {

constexpr size_t kFirstSample = 256, kLargestSample = 1 << 20;  // rows of each input
constexpr size_t kGrowth = 16;
constexpr size_t kMostTrials = 300;
constexpr size_t kShownRows = 8;
constexpr size_t kWidestCell = 60;

using Rows = std::vector<Value>;  // tuples
using Samples = std::map<const Loader*, Rows>;

class HeldRows : public Loader {
 public:
  HeldRows(const Rows& rows, const Zone& zone) : rows_(rows), zone_(zone) {}

  Type rowType() override { return Kind::Tuple; }
  std::unique_ptr<Source> open(const ScanRequest& request) override { return std::make_unique<Scan>(*this, request); }

 private:
  struct Scan : Source {
    struct Cursor : Reader {
      explicit Cursor(Scan& scan) : scan(scan) {}
      std::optional<size_t> nextSplit() override {
        return scan.taken.exchange(true) ? std::nullopt : std::optional<size_t>(0);
      }
      bool read(Batch& batch, Arena& arena) override {
        batch = {.rows = std::min(kBatchRows, scan.held.rows_.size() - next)};
        for (const auto& wanted : scan.request.columns) {
          const auto& column = batch.columns.emplace_back(Column::make(wanted.type.kind(), batch.rows, arena));
          for (size_t i = 0; i < batch.rows; ++i) {
            const Value row = scan.held.rows_[next + i];
            const Value field = wanted.field == ScanColumn::kWholeRow ? row : row.members().at(wanted.field);
            column.setValue(i, castValue(field, wanted.type, scan.held.zone_, arena), arena);
          }
        }
        next += batch.rows;
        return batch.rows > 0;
      }

      Scan& scan;
      size_t next = 0;
    };

    Scan(const HeldRows& held, ScanRequest request) : held(held), request(std::move(request)) {}
    std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }
    size_t splits() const override { return 1; }
    uint64_t expectedRows() const override { return held.rows_.size(); }
    double progress() const override { return 0; }

    const HeldRows& held;
    ScanRequest request;
    std::atomic<bool> taken = false;
  };

  const Rows& rows_;
  Zone zone_;
};

bool isSample(const Node& node) {
  const auto* filter = node.as<step::Filter>();
  if (filter == nullptr || !filter->condition->as<op::Compare>()) return false;
  const auto* call = filter->condition->arguments.front()->as<op::Call>();
  return call != nullptr && !call->binding->repeatable;
}

// The rows of one LOAD that get as far as `node`, if nothing but filters and projections stand between the two.
NodePtr survivorsAt(const NodePtr& node) {
  constexpr size_t kLongestWay = 30;
  std::vector<const Node*> way;
  NodePtr rows = node;
  while (way.size() < kLongestWay && (rows->as<step::Filter>() || rows->as<step::Project>())) {
    way.push_back(rows.get());
    rows = rows->inputs.front();
  }
  if (!rows->as<step::Load>()) return nullptr;
  auto columns = columnsOf(*rows);
  for (const Node* each : way | std::views::reverse) {
    if (const auto* project = each->as<step::Project>()) {
      auto values = project->values;
      for (auto& value : values) value = substitute(value, columns);
      columns = std::move(values);
    } else if (!isSample(*each)) {
      rows = makeNode(step::Filter{substitute(each->as<step::Filter>()->condition, columns)}, {rows}, each->alias,
                      each->span);
    }
  }
  return rows;
}

class Illustrator {
 public:
  Illustrator(const NodePtr& target, const std::vector<PigOutline::Alias>& aliases, Backend& backend, Context& context)
      : nodes_(inputsFirst({target})), steps_(stepsToward(target, aliases)), backend_(backend), context_(context) {}

  std::vector<Illustration> run() {
    for (size_t size = kFirstSample;; size *= kGrowth) {
      const bool isAll = sample(size);
      wanted_ = reached();
      if (isAll || wanted_.back() || size >= kLargestSample) break;
    }
    const Samples sampled = samples_;
    for (const auto& node : nodes_) {
      if (const auto* load = node->as<step::Load>()) shrink(samples_[load->loader.get()]);
    }
    // The first rows beside the chosen ones usually show what the steps drop.
    for (auto& [load, rows] : samples_) {
      for (const Value row : sampled.at(load) | std::views::take(2)) {
        if (std::ranges::contains(rows, row.bits(), &Value::bits)) continue;
        rows.push_back(row);
        if (!reachesAllWanted()) rows.pop_back();
      }
    }
    std::vector<Illustration> tables;
    for (const auto& step : steps_) tables.push_back({step.name, step.row});
    compute(kShownRows, [&](size_t step, Value row) {
      auto& cells = tables[step].rows.emplace_back();
      for (const Value field : row.members()) cells.push_back(toText(field));
    });
    return tables;
  }

 private:
  static NodePtr head(const NodePtr& node, size_t rows) {
    return makeNode(step::Limit{literal(Value(static_cast<int64_t>(rows)), Kind::Long)}, {node});
  }

  // The first rows of each input, and the first that pass its filters, however far in they are. Says whether that was
  // all there is.
  bool sample(size_t size) {
    arena_.reset();
    samples_.clear();
    bool isAll = true;
    for (const auto& node : nodes_) {
      if (node->as<step::Load>()) isAll = addToSample(node, size) < size && isAll;
    }
    for (const auto& node : nodes_) {
      if (isAll || !node->as<step::Filter>()) continue;
      if (const auto survivors = survivorsAt(node)) addToSample(survivors, size);
    }
    return isAll;
  }

  // `rows` is a LOAD, perhaps filtered. Gives the number of rows that were read.
  size_t addToSample(const NodePtr& rows, size_t size) {
    const Node* source = rows.get();
    while (!source->inputs.empty()) source = source->inputs.front().get();
    const auto& load = *source->as<step::Load>();
    const auto& first = load.request.columns.front();
    const Type row = first.field == ScanColumn::kWholeRow ? first.type : Type::tuple({});
    auto& sample = samples_[load.loader.get()];
    std::unordered_set<std::string_view> earlier;
    for (const Value tuple : sample) earlier.insert(tuple.bytes());
    size_t count = 0;
    const auto keep = [&](Value tuple) {
      ++count;
      if (!earlier.contains(tuple.bytes())) sample.emplace_back(Kind::Tuple, arena_.copy(tuple.bytes()));
    };
    const auto limited = head(rows, size);
    backend_.run({{limited, makeTupleSink(row, limited->ordered, keep), source->span}}, context_);
    return count;
  }

  // Runs the steps on the samples.
  void compute(size_t rowsOfEach, const std::function<void(size_t step, Value row)>& take) {
    std::vector<NodePtr> roots;
    for (const auto& step : steps_) roots.push_back(step.node);
    roots = rebuild(roots, [&](const NodePtr& node, const IsShared&) {
      if (!node->as<step::Load>()) return isSample(*node) ? node->inputs.front() : node;
      auto load = *node->as<step::Load>();
      load.loader = std::make_shared<HeldRows>(samples_.at(load.loader.get()), context_.settings.zone);
      return makeNode(std::move(load), {}, node->alias, node->span);
    });
    std::vector<Output> outputs;
    for (size_t i = 0; i < steps_.size(); ++i) {
      const auto limited = head(roots[i], rowsOfEach);
      const auto sink = makeTupleSink(steps_[i].row, limited->ordered, [&take, i](Value row) { take(i, row); });
      outputs.push_back({limited, sink, steps_[i].span});
    }
    backend_.run(outputs, context_);
  }

  std::vector<char> reached() {
    std::vector<char> hasRows(steps_.size());
    compute(1, [&](size_t step, Value) { hasRows[step] = 1; });
    return hasRows;
  }

  bool reachesAllWanted() { return std::ranges::equal(reached(), wanted_, std::greater_equal()); }

  // Drops ever smaller runs of rows, as long as every step still has one.
  void shrink(Rows& rows) {
    size_t trials = 0;
    for (size_t run = rows.size(); run > 1 && trials < kMostTrials;) {
      run = (std::min(run, rows.size()) + 1) / 2;
      for (size_t end = rows.size(); end > 0 && rows.size() > 1 && trials < kMostTrials; end -= std::min(end, run)) {
        const Rows before = rows;
        rows.erase(rows.begin() + (end - std::min(end, run)), rows.begin() + end);
        ++trials;
        if (!reachesAllWanted()) rows = before;
      }
    }
  }

  std::vector<NodePtr> nodes_;
  std::vector<PigOutline::Alias> steps_;
  Backend& backend_;
  Context& context_;
  Arena arena_;
  Samples samples_;
  std::vector<char> wanted_;  // for each step, whether the samples reach it
};

size_t widthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string shortened(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  if (widthOf(text) <= kWidestCell) return text;
  size_t end = kWidestCell - 2;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "..";
}

}  // namespace

std::vector<PigOutline::Alias> stepsToward(const NodePtr& target, const std::vector<PigOutline::Alias>& aliases) {
  const auto order = inputsFirst({target});
  const std::set nodes(order.begin(), order.end());
  std::vector<PigOutline::Alias> steps;
  std::ranges::copy_if(aliases, std::back_inserter(steps),
                       [&](const auto& alias) { return nodes.contains(alias.node); });
  return steps;
}

std::vector<Illustration> illustrate(const NodePtr& target, const std::vector<PigOutline::Alias>& aliases,
                                     Backend& backend, Context& context) {
  return Illustrator(target, aliases, backend, context).run();
}

std::string drawTable(const Illustration& illustration) {
  std::vector<std::vector<std::string>> lines{{illustration.alias}};
  for (const auto& field : illustration.row.fields()) lines.front().push_back(shortened(describe({field})));
  for (const auto& row : illustration.rows) {
    auto& line = lines.emplace_back(1);
    for (const auto& cell : row) line.push_back(shortened(cell));
    while (lines.front().size() < line.size()) lines.front().push_back(fmt::format("${}", lines.front().size() - 1));
  }
  std::vector<size_t> widths(lines.front().size());
  for (auto& line : lines) {
    line.resize(widths.size());
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], widthOf(line[i]));
  }
  std::string rule = "-";
  for (const size_t width : widths) rule.append(width + 3, '-');
  std::string out = rule + '\n';
  for (const auto& line : lines) {
    for (size_t i = 0; i < widths.size(); ++i)
      out += "| " + line[i] + std::string(widths[i] - widthOf(line[i]) + 1, ' ');
    out += "|\n";
    if (&line == &lines.front() || &line == &lines.back()) out += rule + '\n';
  }
  return out + '\n';
}

}  // namespace drover::pig
