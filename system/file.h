// Files, through descriptors that close themselves. Failures throw an Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace drover {

using Path = std::filesystem::path;

class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // `flags` are those of open(2); O_CLOEXEC is added.
  static File open(const Path& path, int flags, unsigned mode = 0666);
  static File openForReading(const Path& path);
  static File create(const Path& path);  // or truncate
  // A file without a name in `folder`, which the kernel removes when it is closed, after a crash too.
  static File anonymous(const Path& folder);

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  uint64_t size() const;

  size_t read(char* into, size_t size) const;                     // what is there now; 0 at the end
  size_t readAt(uint64_t offset, char* into, size_t size) const;  // less than `size` only at the end
  void write(std::string_view bytes) const;
  void writeAt(uint64_t offset, std::string_view bytes) const;
  void sync() const;
  void close();  // unlike the destructor, reports a write that failed late

 private:
  int descriptor_ = -1;
  std::string name_;
};

std::string readFile(const Path& path);
void writeFile(const Path& path, std::string_view bytes);

// A new folder that is removed, with all it holds, at the end of its scope.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path(),
                           std::string_view prefix = "drover-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace drover
