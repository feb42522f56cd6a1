#include "app/cli/project/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace drover {
namespace {

constexpr size_t kLongestRun = 5;

std::vector<std::string> lineOf(const PartitionStatus& partition) {
  return {std::string(nameOf(partition.status)), partition.name(),
          fmt::format("{}{}{}{}", exportNotes(partition), partition.incomplete ? "incomplete; " : "",
                      partition.overdue ? "overdue; " : "", partition.reason)};
}

}  // namespace

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string exportNotes(const PartitionStatus& partition) {
  using enum ExportStatus::State;
  std::string notes;
  for (const ExportStatus& each : partition.exports) {
    if (each.state != Exported && each.state != Waiting) notes += each.text() + "; ";
  }
  return notes;
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '\x7F'; }, ' ');
  return text;
}

std::string aligned(const std::vector<std::vector<std::string>>& lines) {
  std::vector<size_t> widths;
  for (const auto& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string out;
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      fmt::format_to(std::back_inserter(out), "{:<{}}", printable(line[i]), i + 1 < line.size() ? widths[i] + 2 : 0);
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return out;
}

std::string listPartitions(const std::vector<const PartitionStatus*>& partitions, bool condensed) {
  const auto alike = [](const PartitionStatus* a, const PartitionStatus* b) {
    return a->view == b->view && a->status == b->status && a->incomplete == b->incomplete && a->overdue == b->overdue &&
           std::ranges::equal(a->exports, b->exports, {}, &ExportStatus::state, &ExportStatus::state);
  };
  std::vector<std::vector<std::string>> lines;
  for (const auto run : partitions | std::views::chunk_by(alike)) {
    if (!condensed || run.size() <= kLongestRun) {
      for (const auto* partition : run) lines.push_back(lineOf(*partition));
      continue;
    }
    auto& line = lines.emplace_back(lineOf(*run.front()));
    const bool same = std::ranges::all_of(run, [&](const auto* each) { return each->reason == run.front()->reason; });
    line[1] += ".." + run.back()->key;
    line[2] = fmt::format("{} partitions{} {}", run.size(), same ? ":" : "; the first:", line[2]);
  }
  return aligned(lines);
}

std::string countStatuses(const std::vector<const PartitionStatus*>& partitions) {
  std::array<size_t, kStatusCount> counts{};
  for (const auto* partition : partitions) ++counts[static_cast<size_t>(partition->status)];
  std::vector<std::string> parts;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) parts.push_back(fmt::format("{} {}", counts[i], nameOf(static_cast<Status>(i))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace drover
