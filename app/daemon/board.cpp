#include "app/daemon/board.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <tuple>

#include "system/json.h"

namespace drover {
namespace {

constexpr size_t kRecent = 1000;

constexpr std::array kByUrgency = {Status::Transforming, Status::Retrying, Status::Failed,       Status::Blocked,
                                   Status::Waiting,      Status::Stale,    Status::Materialized, Status::Kept};

auto factsOf(const PartitionStatus& p) {
  return std::tie(p.status, p.incomplete, p.overdue, p.reason, p.builtAt, p.exports);
}

}  // namespace

void StatusCounts::add(const PartitionStatus& partition, int times) {
  byStatus.at(static_cast<size_t>(partition.status)) += times;
  if (partition.overdue) overdue += times;
}

size_t StatusCounts::total() const { return std::accumulate(byStatus.begin(), byStatus.end(), size_t{0}); }

Status StatusCounts::summary() const {
  const auto* found = std::ranges::find_if(kByUrgency, [&](Status status) { return of(status) > 0; });
  return found == kByUrgency.end() ? Status::NoData : *found;
}

std::optional<double> sizeOf(const Selection& selection) {
  double size = 1;
  for (const auto& part : selection.parts) {
    if (!part.isFinite()) return std::nullopt;
    auto values = static_cast<double>(part.strings.size());
    for (const auto& range : part.ranges)
      values += static_cast<double>(range.last) - static_cast<double>(range.first) + 1;
    size *= values;
  }
  return size;
}

std::string onlyKeyOf(const Selection& selection) {
  std::vector<Values> choices;
  for (size_t at = 0; at < selection.parts.size(); ++at) {
    choices.push_back(selection.parts[at].list(selection.view->parameters[at].type));
  }
  return combinations(choices).front();
}

bool KeyOrder::operator()(const std::string& a, const std::string& b) const {
  return ::strverscmp(a.c_str(), b.c_str()) < 0;
}

const std::string& Board::Entry::json() const {
  if (json_.empty()) json_ = partition_.json().text();
  return json_;
}

void Board::announce(std::optional<PartitionStatus> partition) {
  recent_.push_back(std::move(partition));
  if (recent_.size() > kRecent) recent_.pop_front();
  ++revision_;
  changed_.notify_all();
}

void Board::replace(const std::vector<PartitionStatus>& partitions) {
  {
    const std::lock_guard lock(mutex_);
    ++round_;
  }
  update(partitions);
  const std::lock_guard lock(mutex_);
  size_t lost = 0;
  for (auto& [name, view] : views_) {
    lost += std::erase_if(view.entries, [&](const auto& keyed) {
      if (keyed.second.round_ != round_) view.counts.add(keyed.second.partition_, -1);
      return keyed.second.round_ != round_;
    });
  }
  std::erase_if(views_, [](const auto& named) { return named.second.entries.empty(); });
  if (!ready_.exchange(true) || lost > 0) announce(std::nullopt);
}

// Readers get their turn between views. A view's partitions mostly come in order, which saves looking each up.
void Board::update(std::span<const PartitionStatus> partitions) {
  const auto sameView = [](const PartitionStatus& a, const PartitionStatus& b) { return a.view == b.view; };
  for (const auto ofView : partitions | std::views::chunk_by(sameView)) {
    const std::lock_guard lock(mutex_);
    auto& [entries, counts] = views_[ofView.front().view];
    auto at = entries.end();
    for (const auto& partition : ofView) {
      if (at == entries.end() || at->first != partition.key) at = entries.try_emplace(at, partition.key);
      Entry& entry = at++->second;
      const bool isNew = entry.partition_.view.empty();
      if (isNew || factsOf(entry.partition_) != factsOf(partition)) announce(partition);
      if (!isNew) counts.add(entry.partition_, -1);
      counts.add(partition);
      entry.partition_ = partition;
      entry.partition_.ran = false;  // that is said of a command, and reading the board runs nothing
      entry.json_.clear();
      entry.round_ = round_;
    }
  }
}

void Board::touch() {
  const std::lock_guard lock(mutex_);
  announce(std::nullopt);
}

void Board::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void Board::awaitReady() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ready_ || closed_; });
}

std::optional<Board::News> Board::awaitNews(uint64_t seen, std::chrono::seconds timeout) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return revision_ > seen || closed_; });
  if (closed_) return std::nullopt;
  News news{revision_, {}, seen > 0 && revision_ - seen <= recent_.size()};
  if (!news.complete) return news;
  for (auto each = recent_.end() - static_cast<ptrdiff_t>(revision_ - seen); each != recent_.end(); ++each) {
    if (*each) news.partitions.push_back(**each);
    news.complete = news.complete && *each;
  }
  return news;
}

std::map<std::string, StatusCounts> Board::counts() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, StatusCounts> counts;
  for (const auto& [name, view] : views_) counts.emplace_hint(counts.end(), name, view.counts);
  return counts;
}

StatusCounts Board::countsOf(const View& view) const {
  const std::lock_guard lock(mutex_);
  const auto found = views_.find(view.name);
  return found == views_.end() ? StatusCounts() : found->second.counts;
}

void Board::forEach(const Selection& selection, bool descending, const std::function<void(const Entry&)>& visit) const {
  const std::lock_guard lock(mutex_);
  const auto view = views_.find(selection.view->name);
  if (view == views_.end()) return;
  const auto& partitions = view->second.entries;
  if (sizeOf(selection) == 1) {
    if (const auto found = partitions.find(onlyKeyOf(selection)); found != partitions.end()) visit(found->second);
    return;
  }
  const bool whole = std::ranges::all_of(selection.parts, &ValueSet::all);
  const auto visitSelected = [&](const auto& entry) {
    if (whole || selection.contains(entry.first)) visit(entry.second);
  };
  if (descending) {
    std::for_each(partitions.rbegin(), partitions.rend(), visitSelected);
  } else {
    std::ranges::for_each(partitions, visitSelected);
  }
}

size_t Board::costOf(const Selection& selection) const {
  const std::lock_guard lock(mutex_);
  const auto view = views_.find(selection.view->name);
  return view == views_.end() || sizeOf(selection) == 1 ? 1 : view->second.entries.size();
}

}  // namespace drover
