#include "engine/spark/sessions.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "diagnostics/error.h"
#include "engine/hosts/languages.h"

namespace drover::spark {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestStop = 20s;
constexpr auto kProperty = "drover.spark.session";
constexpr auto kVariable = "DROVER_SPARK_SESSION";

}  // namespace

const Path& Sessions::folder(const Settings& settings) {
  if (lock_) return path_;
  const std::string named = hosts::configured(settings, kProperty, kVariable);
  path_ = named.empty() ? own_.emplace(std::filesystem::temp_directory_path(), "drover-spark-").path()
                        : std::filesystem::absolute(named);
  File folder = File::open(path_, O_RDONLY | O_DIRECTORY);
  struct stat facts{};
  if (::fstat(folder.descriptor(), &facts) != 0 || facts.st_uid != ::geteuid() || (facts.st_mode & 077) != 0) {
    throw Error(Fault::Definition, fmt::format("{} must name a folder that only you can open", kVariable), {},
                "make one with `mktemp -d`");
  }
  ::flock(folder.descriptor(), LOCK_SH);
  lock_ = std::move(folder);
  return path_;
}

void Sessions::shareWith(Settings& settings) { settings.properties[kProperty] = folder({}); }

Sessions::~Sessions() {
  if (!own_) return;
  const File running(::open((path_ / "running").c_str(), O_RDONLY | O_CLOEXEC), "a lock");
  lock_ = File();
  const auto deadline = std::chrono::steady_clock::now() + kLongestStop;
  while (running && ::flock(running.descriptor(), LOCK_EX | LOCK_NB) != 0 &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(20ms);
  }
}

}  // namespace drover::spark
