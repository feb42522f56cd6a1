// Scripts and definitions for the editor, and uploads for import.
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "app/daemon/daemon.h"
#include "app/server/project_files.h"
#include "app/server/route.h"
#include "system/file_stamp.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLargestScript = 4 << 20;
constexpr uint64_t kLargestUpload = uint64_t{16} << 30;
constexpr auto kUploadLife = std::chrono::hours(24);

Json savedScripts(const Project& project) {
  Json::Array names;
  for (const auto& entry : listFolder((project.root / "scripts").c_str())) {
    const bool isScript = entry.name.ends_with(".pig") || entry.name.ends_with(".sql");
    if (isScript && !entry.name.starts_with('.')) names.emplace_back("scripts/" + entry.name);
  }
  return Json::object({{"files", names}});
}

std::optional<std::string> textOf(const Path& file) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  if (fs::file_size(file) > kLargestScript)
    throw Refused(413, fmt::format("a script may have at most {} bytes", kLargestScript));
  return readFile(file);
}

std::string versionOf(const std::optional<std::string>& text) {
  return text ? fmt::format("{:x}", std::hash<std::string>()(*text)) : "";
}

Json read(const Project& project, const ApiCall& call) {
  const auto text = textOf(editableFile(project, call.rest));
  if (!text) throw Refused(404, "there is no file " + call.rest);
  return Json::object({{"text", project.mask(*text)}, {"version", versionOf(text)}});
}

Json write(const Project& project, const ApiCall& call) {
  const auto file = editableFile(project, call.rest);
  const auto body = call.body();
  if (body["text"].isNull()) throw Refused(400, "the body needs `text`");
  const auto& text = body["text"].string();
  const auto before = textOf(file);
  if (body["version"].string() != versionOf(before)) {
    throw Refused(409, call.rest + (body["version"].string().empty() ? " exists already"
                                                                     : " was changed by someone else meanwhile"));
  }
  // The client never saw the file's true text, so saving would lose a part of it.
  if (before && Json::parse(Json(project.mask(*before)).text()).string() != *before) {
    throw Refused(409, call.rest + " holds a secret, or bytes that are not UTF-8: edit it with another program");
  }
  const auto permissions = fs::status(file).permissions();
  fs::create_directories(file.parent_path());
  replaceFile(file, text);
  if (before) fs::permissions(file, permissions);
  return Json::object({{"text", text}, {"version", versionOf(text)}});
}

Json upload(const Project& project, const ApiCall& call) {
  const auto path = uploadedFile(project, call.rest);
  const auto offset = call.count("offset", 0, kLargestUpload);
  if (offset == 0) {
    fs::create_directories(path.parent_path());
    for (const auto& entry : fs::directory_iterator(path.parent_path())) {
      std::error_code gone;
      if (entry.last_write_time(gone) + kUploadLife < fs::file_time_type::clock::now()) fs::remove(entry, gone);
    }
  }
  auto file = File::open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | (offset == 0 ? O_TRUNC : 0), 0600);
  if (offset > file.size()) throw Refused(409, fmt::format("the upload has only {} bytes so far", file.size()));
  file.writeAt(offset, call.request.body);
  const auto size = file.size();
  file.close();
  return Json::object({{"upload", call.rest}, {"size", size}});
}

}  // namespace

std::vector<ApiRoute> fileRoutes(Daemon& daemon) {
  auto& scheduler = daemon.scheduler();
  const auto saving = std::make_shared<std::mutex>();
  return {
      jsonRoute("GET", "/api/files/*",
                [&](const ApiCall& call) {
                  return call.rest.empty() ? savedScripts(*scheduler.project()) : read(*scheduler.project(), call);
                }),
      jsonRoute("PUT", "/api/files/*",
                [&, saving](const ApiCall& call) {
                  const std::lock_guard lock(*saving);
                  return write(*scheduler.project(), call);
                }),
      jsonRoute("PUT", "/api/uploads/*", [&](const ApiCall& call) { return upload(*scheduler.project(), call); }),
  };
}

}  // namespace drover
