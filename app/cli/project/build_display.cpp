#include "app/cli/project/build_display.h"

#include <fmt/format.h>

#include "app/cli/project/listing.h"

namespace drover {
namespace {

constexpr int kBarWidth = 24;

}  // namespace

BuildEvents BuildDisplay::events() {
  const auto locked = [this](auto action) {
    return [this, action](const auto&... arguments) {
      const std::scoped_lock lock(mutex_);
      action(arguments...);
      drawBar();
    };
  };
  return {.changed = locked([this](const PartitionStatus& partition) { note(partition); }),
          .advanced = locked([this](size_t done, size_t total) { std::tie(done_, total_) = std::pair(done, total); }),
          .progress = locked([this](const std::string& name, double fraction) { running_[name].fraction = fraction; }),
          .log = locked([this](const std::string& name, std::string_view line) {
            print(console_.err, fmt::format("{}: {}\n", name, line));
          }),
          .failed = locked([this](const std::string& name, std::string_view message) { noteFailure(name, message); }),
          .notice = locked([this](std::string_view message) { print(console_.err, fmt::format("{}\n", message)); })};
}

void BuildDisplay::note(const PartitionStatus& partition) {
  const std::string name = partition.name();
  if (partition.status == Status::Transforming) {
    running_[name] = {Clock::now()};
    return;
  }
  const auto run = running_.extract(name);
  if (!listsResults_ || !partition.ran || partition.status != Status::Materialized) return;
  std::string facts = printable(partition.reason);
  if (partition.incomplete) facts += "; incomplete";
  if (partition.rows >= 0) facts += "; " + counted(partition.rows, "row");
  if (run) facts += fmt::format("; {:.2f} s", std::chrono::duration<double>(Clock::now() - run.mapped().since).count());
  print(console_.out, fmt::format("materialized  {}  ({})\n", name, facts));
}

void BuildDisplay::noteFailure(const std::string& name, std::string_view message) {
  if (message == lastFailure_.second)
    return print(console_.err, fmt::format("{} failed as {} did\n", name, lastFailure_.first));
  lastFailure_ = {name, std::string(message)};
  print(console_.err, fmt::format("{} failed:\n{}", name, message));
}

void BuildDisplay::print(const std::function<void(std::string_view)>& stream, const std::string& text) {
  clearBar();
  stream(text);
}

void BuildDisplay::drawBar() {
  if (!console_.errIsTerminal || total_ == 0) return;
  auto done = static_cast<double>(done_);
  std::string names;
  for (const auto& [name, run] : running_) {
    done += run.fraction;
    if (names.size() < console_.width) names += " " + name;
  }
  const double fraction = std::min(1.0, done / static_cast<double>(total_));
  const std::string text =
      fmt::format("[{:<{}}] {:>3.0f}% {}/{}{}", std::string(static_cast<size_t>(fraction * kBarWidth), '#'), kBarWidth,
                  fraction * 100, done_, total_, names);
  std::string bar = fmt::format("{:.{}}", text, std::max(console_.width, 2U) - 1);
  if (bar != bar_) console_.err("\r" + bar + "\x1b[K");
  bar_ = std::move(bar);
}

void BuildDisplay::clearBar() {
  if (!std::exchange(bar_, {}).empty()) console_.err("\r\x1b[K");
}

}  // namespace drover
