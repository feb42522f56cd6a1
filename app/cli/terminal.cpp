#include "app/cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "diagnostics/error.h"
#include "system/interrupt.h"
#include "system/resources.h"

namespace drover {
namespace {

constexpr auto kQuietTime = std::chrono::milliseconds(300);  // before a progress bar appears
constexpr int kBarWidth = 40;

}  // namespace

Settings localSettings(const Path& directory) {
  return {.directory = directory,
          .zone = Zone::local(),
          .threads = availableCores(),
          .memory = availableMemory() / 2,
          .temporary = std::filesystem::temp_directory_path()};
}

Observer Terminal::observer() {
  Observer observer{.output = [this](std::string_view text) { write(text); },
                    .log = [this](std::string_view message) { complain(fmt::format("{}\n", message)); },
                    .cancelled = &interruptFlag()};
  if (isatty(STDERR_FILENO) != 0) observer.progress = [this](double fraction) { draw(fraction); };
  return observer;
}

void Terminal::write(std::string_view text) {
  clear();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno != EPIPE) throw systemError("standard output");
  readerLeft_ = true;
  throw Error(Fault::Cancelled, "standard output was closed");
}

void Terminal::complain(std::string_view text) {
  clear();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Terminal::clear() {
  if (std::exchange(percent_, -1) >= 0) std::fputs("\r\x1b[K", stderr);
  quietSince_ = std::chrono::steady_clock::now();
}

void Terminal::draw(double fraction) {
  const int percent = std::clamp(static_cast<int>(fraction * 100), 0, 100);
  if (percent == percent_ || std::chrono::steady_clock::now() - quietSince_ < kQuietTime) return;
  percent_ = percent;
  fmt::print(stderr, "\r[{:<{}}] {:>3}%", std::string(percent * kBarWidth / 100, '#'), kBarWidth, percent);
}

}  // namespace drover
