#include "engine/pig/run/file_commands.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diagnostics/error.h"
#include "engine/storage/io/compression.h"
#include "engine/storage/locations.h"
#include "system/process.h"

namespace drover::pig {
namespace {

namespace fs = std::filesystem;

constexpr size_t kTailBytes = 1024;

std::vector<Path> entriesOf(const Path& folder) {
  std::vector<Path> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries);
  return entries;
}

// The file itself, or the data files of a folder.
std::vector<Path> dataFiles(const Path& path) {
  if (!fs::is_directory(path)) return {path};
  auto files = entriesOf(path);
  std::erase_if(files, [](const Path& file) {
    return fs::is_directory(file) || std::string_view("._").contains(file.filename().native().front());
  });
  return files;
}

void pour(const Path& file, Codec codec, Context& context, const std::function<void(std::string_view)>& take) {
  const auto reader = decompress(File::openForReading(file), codec);
  std::string buffer(size_t{256} << 10, '\0');
  while (const size_t size = reader->read(buffer.data(), buffer.size())) {
    context.checkCancelled();
    take({buffer.data(), size});
  }
}

uint64_t sizeOf(const Path& path) {
  if (!fs::is_directory(path)) return fs::file_size(path);
  uint64_t size = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path))
    size += entry.is_regular_file() ? entry.file_size() : 0;
  return size;
}

// Folders, files and bytes.
std::string countLine(const Path& path) {
  std::array<uint64_t, 2> counts{};
  ++counts[fs::is_directory(path) ? 0 : 1];
  if (fs::is_directory(path)) {
    for (const auto& entry : fs::recursive_directory_iterator(path)) ++counts[entry.is_directory() ? 0 : 1];
  }
  return fmt::format("{:>12} {:>12} {:>18} {}\n", counts[0], counts[1], sizeOf(path), path.string());
}

Error missing(const std::string& written) { return {Fault::Environment, "no such file or folder: " + written}; }

}  // namespace

struct FileCommand::Verb {
  std::string_view name;  // with a dash if it follows `fs`
  Action action;
  size_t leastPaths;
  std::string_view implied;  // options, one letter each
};

const FileCommand::Verb* FileCommand::findVerb(std::string_view name) {
  using enum Action;
  static constexpr auto kVerbs = std::to_array<Verb>({
      {"ls", List, 0},
      {"cat", Print, 1},
      {"mkdir", MakeFolder, 1},
      {"cp", Copy, 2, "f"},
      {"mv", Move, 2},
      {"rm", Remove, 1, "r"},
      {"rmf", Remove, 1, "rf"},
      {"copyfromlocal", Copy, 2},
      {"copytolocal", Copy, 2},
      {"-ls", List, 0},
      {"-lsr", List, 0, "R"},
      {"-cat", Print, 1},
      {"-text", Print, 1, "z"},
      {"-tail", Tail, 1},
      {"-du", Size, 0},
      {"-dus", Size, 0, "s"},
      {"-count", Count, 1},
      {"-test", Test, 1},
      {"-mkdir", MakeFolder, 1},
      {"-touchz", Touch, 1},
      {"-touch", Touch, 1},
      {"-cp", Copy, 2},
      {"-put", Copy, 1},
      {"-get", Copy, 1},
      {"-copyFromLocal", Copy, 1},
      {"-copyToLocal", Copy, 1},
      {"-mv", Move, 2},
      {"-moveFromLocal", Move, 2},
      {"-getmerge", Merge, 2},
      {"-appendToFile", Append, 2},
      {"-rm", Remove, 1},
      {"-rmr", Remove, 1, "r"},
      {"-rmdir", RemoveEmpty, 1},
      {"-chmod", Permit, 1},
      {"-chown", Permit, 1},
      {"-chgrp", Permit, 1},
      {"-setrep", Nothing, 0},
      {"-expunge", Nothing, 0},
  });
  const auto found = std::ranges::find(kVerbs, name, &Verb::name);
  return found == kVerbs.end() ? nullptr : &*found;
}

bool FileCommand::handles(std::string_view name) { return name == "fs" || findVerb(name) != nullptr; }

FileCommand::FileCommand(const statement::Command& command, const WorkingFolder& folder)
    : isFs_(command.name == "fs"), directory_(folder.path()) {
  std::span words = command.words;
  const std::string name = !isFs_ ? command.name : words.empty() ? "" : words.front().text;
  const Verb* verb = isFs_ && !name.starts_with('-') ? nullptr : findVerb(name);
  if (verb == nullptr) {
    throw Error(Fault::Definition, fmt::format("'fs {}' is not supported", name), {},
                "fs has -ls, -cat, -text, -tail, -du, -count, -test, -mkdir, -touchz, -cp, -put, -get, -mv, -getmerge, "
                "-rm and -chmod");
  }
  action_ = verb->action;
  if (action_ == Action::Permit) program_ = name.substr(1);
  for (const char letter : verb->implied) options_.push_back({'-', letter});
  for (const auto& [text, span] : words.subspan(isFs_ ? 1 : 0)) {
    if (isFs_ && text.starts_with('-')) {
      options_.push_back(text);
    } else if (action_ == Action::Permit && mode_.empty()) {
      mode_ = text;
    } else if (text.empty()) {
      throw Error(Fault::Definition, "a path cannot be empty", span);
    } else if (action_ != Action::Nothing) {
      written_.push_back(text);
    }
  }
  if (written_.size() < verb->leastPaths) {
    throw Error(Fault::Definition, fmt::format("{} needs {}", name, verb->leastPaths == 1 ? "a path" : "two paths"));
  }
  if (written_.size() < (hasTarget() ? 2 : 1)) written_.emplace_back(".");
  for (const auto& path : written_) paths_.push_back(folder.resolve(path));
}

bool FileCommand::has(std::string_view option) const {
  return std::ranges::any_of(options_, [&](const std::string& given) {
    return given == option || (option.size() == 2 && given.size() == 3 && given.contains(option[1]));
  });
}

bool FileCommand::hasTarget() const { return action_ >= Action::Copy && action_ <= Action::Append; }

std::vector<Path> FileCommand::reads() const {
  if (action_ != Action::Print && !hasTarget()) return {};
  return {paths_.begin(), paths_.end() - (hasTarget() ? 1 : 0)};
}

std::vector<Path> FileCommand::changes() const {
  if (action_ < Action::MakeFolder || action_ >= Action::Permit) return {};
  if (!hasTarget() || action_ == Action::Move) return paths_;
  return {paths_.back() == directory_ ? paths_.back() / paths_.front().filename() : paths_.back()};
}

// What all paths but a target match.
std::vector<Path> FileCommand::matches() const {
  std::vector<Path> found;
  for (size_t i = 0; i + (hasTarget() ? 1 : 0) < paths_.size(); ++i) {
    const auto more = expandGlob(paths_[i]);
    if (more.empty()) throw missing(written_[i]);
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

void FileCommand::list(const Path& path, Context& context) const {
  const bool opens = fs::is_directory(path) && !has("-d") && !has("-s");
  for (const auto& entry : opens ? entriesOf(path) : std::vector{path}) {
    if (action_ == Action::Size) {
      context.output(fmt::format("{}\t{}\n", sizeOf(entry), entry.string()));
    } else if (fs::is_directory(entry)) {
      context.output(fmt::format("file:{}\t<dir>\n", entry.string()));
      if (opens && has("-R") && !fs::is_symlink(entry)) list(entry, context);
    } else {
      context.output(fmt::format("file:{}<r 1>\t{}\n", entry.string(), fs::exists(entry) ? fs::file_size(entry) : 0));
    }
  }
}

void FileCommand::transfer() const {
  const auto sources = matches();
  const bool isFolder = fs::is_directory(paths_.back());
  if (sources.size() > 1 && !isFolder) throw Error(Fault::Environment, written_.back() + " is not a folder");
  for (const auto& source : sources) {
    const Path target = isFolder ? paths_.back() / source.filename() : paths_.back();
    if (isWithin(target, source))
      throw Error(Fault::Environment, fmt::format("cannot put {} inside itself", source.string()));
    if (fs::exists(target) && !has("-f")) throw Error(Fault::Environment, target.string() + " already exists");
    fs::create_directories(target.parent_path());
    std::error_code failure = std::make_error_code(std::errc::cross_device_link);
    if (action_ == Action::Move) fs::rename(source, target, failure);
    if (!failure) continue;
    fs::copy(source, target, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    if (action_ == Action::Move) fs::remove_all(source);
  }
}

void FileCommand::remove(Context& context, const std::vector<Path>& mayBeMissing) const {
  for (size_t i = 0; i < paths_.size(); ++i) {
    const auto found = expandGlob(paths_[i]);
    const auto holds = [&](const Path& folder) { return isWithin(paths_[i], folder); };
    if (found.empty() && !has("-f") && std::ranges::none_of(mayBeMissing, holds)) throw missing(written_[i]);
    for (const auto& path : found) {
      if (isWithin(context.settings.directory, path)) {
        throw Error(
            Fault::Definition,
            fmt::format("refusing to remove {}, which holds the folder that the script runs in", path.string()));
      }
    }
    for (const auto& path : found) {
      const bool isRecursive = has("-r") || has("-R");
      if (action_ == Action::Remove && !isRecursive && fs::is_directory(path)) {
        throw Error(Fault::Environment, path.string() + " is a folder", {}, "use fs -rm -r");
      }
      isRecursive ? fs::remove_all(path) : fs::remove(path);
      const Path shown = path == paths_[i] ? Path(written_[i]) : path.lexically_proximate(directory_);
      if (isFs_ && action_ == Action::Remove) context.output(fmt::format("Deleted {}\n", shown.string()));
    }
  }
}

void FileCommand::test() const {
  const Path path = matches().front();
  if ((has("-d") && !fs::is_directory(path)) || (has("-f") && !fs::is_regular_file(path)) ||
      (has("-z") && sizeOf(path) > 0) || (has("-s") && sizeOf(path) == 0)) {
    throw Error(Fault::Environment, fmt::format("{} fails the test", written_.front()));
  }
}

void FileCommand::run(Context& context, const std::vector<Path>& mayBeMissing) const try {
  const auto pourAll = [&](const std::vector<Path>& paths, const std::function<void(std::string_view)>& take) {
    for (const auto& path : paths) {
      for (const auto& file : dataFiles(path)) {
        if (hasTarget() && file == paths_.back()) continue;
        pour(file, has("-z") ? codecOfFile(file.native()) : Codec::None, context, take);
        if (has("-nl")) take("\n");
      }
    }
  };
  switch (action_) {
    case Action::List:
    case Action::Size:
      for (const auto& path : matches()) list(path, context);
      return;
    case Action::Print: return pourAll(matches(), [&](std::string_view bytes) { context.output(bytes); });
    case Action::Tail: {
      const File file = File::openForReading(matches().front());
      std::string tail(std::min<uint64_t>(file.size(), kTailBytes), '\0');
      tail.resize(file.readAt(file.size() - tail.size(), tail.data(), tail.size()));
      return context.output(tail);
    }
    case Action::Count:
      for (const auto& path : matches()) context.output(countLine(path));
      return;
    case Action::Test: return test();
    case Action::MakeFolder:
    case Action::Touch:
      for (const auto& path : paths_) {
        fs::create_directories(action_ == Action::Touch ? path.parent_path() : path);
        if (action_ == Action::Touch) File::open(path, O_WRONLY | O_CREAT);
      }
      return;
    case Action::Copy:
    case Action::Move: return transfer();
    case Action::Merge:
    case Action::Append: {
      const auto sources = matches();
      if (std::ranges::contains(sources, paths_.back()))
        throw Error(Fault::Environment, written_.back() + " is a source too");
      fs::create_directories(paths_.back().parent_path());
      File target = File::open(paths_.back(), O_WRONLY | O_CREAT | (action_ == Action::Merge ? O_TRUNC : O_APPEND));
      pourAll(sources, [&](std::string_view bytes) { target.write(bytes); });
      return target.close();
    }
    case Action::Remove:
    case Action::RemoveEmpty: return remove(context, mayBeMissing);
    case Action::Permit: {
      ProcessOptions options{.arguments = {program_, has("-R") ? "-Rf" : "-f", "--", mode_}};
      for (const auto& path : matches()) options.arguments.push_back(path);
      if (const auto status = Process(options).wait(); !status.ok())
        throw Error(Fault::Environment, program_ + " " + status.describe());
      return;
    }
    case Action::Nothing: return;
  }
} catch (const fs::filesystem_error& error) {
  throw Error(Fault::Environment, fmt::format("{}: {}", error.path1().string(), error.code().message()));
}

}  // namespace drover::pig
