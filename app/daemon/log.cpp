#include "app/daemon/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "system/ascii.h"

namespace drover {
namespace {

constexpr size_t kFileBytes = 5 << 20, kEarlierFiles = 2;

}  // namespace

Log::Log(const Path& file)
    : logger_(std::make_shared<spdlog::logger>(
          "daemon", spdlog::sinks_init_list{std::make_shared<spdlog::sinks::stderr_color_sink_mt>(),
                                            std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
                                                file.string(), kFileBytes, kEarlierFiles)})) {
  logger_->set_pattern("%Y-%m-%d %H:%M:%S %^%v%$");
  logger_->flush_on(spdlog::level::info);
}

void Log::info(std::string_view message) const { logger_->log(spdlog::level::info, trimmed(message)); }
void Log::error(std::string_view message) const { logger_->log(spdlog::level::err, trimmed(message)); }

}  // namespace drover
