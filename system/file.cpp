#include "system/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "diagnostics/error.h"

namespace drover {
namespace {

template <class Call>
size_t retrying(const char* verb, const std::string& name, Call call) {
  for (;;) {
    if (const auto result = call(); result >= 0) return static_cast<size_t>(result);
    if (errno != EINTR) throw systemError(std::string("cannot ") + verb + " " + name);
  }
}

}  // namespace

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  const File closed = std::move(other);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const Path& path, int flags, unsigned mode) {
  const auto descriptor = retrying("open", path, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
  return {static_cast<int>(descriptor), path};
}

File File::openForReading(const Path& path) { return open(path, O_RDONLY); }

File File::create(const Path& path) { return open(path, O_WRONLY | O_CREAT | O_TRUNC); }

File File::anonymous(const Path& folder) {
  std::string name = folder / "drover-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw systemError("cannot create a temporary file in " + folder.string());
  ::unlink(name.c_str());
  return {descriptor, "a temporary file in " + folder.string()};
}

uint64_t File::size() const {
  struct stat facts{};
  retrying("examine", name_, [&] { return ::fstat(descriptor_, &facts); });
  return facts.st_size;
}

size_t File::read(char* into, size_t size) const {
  return retrying("read", name_, [&] { return ::read(descriptor_, into, size); });
}

size_t File::readAt(uint64_t offset, char* into, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const size_t n =
        retrying("read", name_, [&] { return ::pread(descriptor_, into + done, size - done, offset + done); });
    if (n == 0) break;
    done += n;
  }
  return done;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(retrying("write", name_, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

void File::writeAt(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const size_t n =
        retrying("write", name_, [&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), offset); });
    bytes.remove_prefix(n);
    offset += n;
  }
}

void File::sync() const {
  retrying("sync", name_, [&] { return ::fsync(descriptor_); });
}

void File::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) throw systemError("cannot write " + name_);
}

std::string readFile(const Path& path) {
  const File file = File::openForReading(path);
  std::string bytes(file.size() + 1, '\0');  // pipes and /proc files are longer than they say
  size_t used = 0;
  while (const size_t n = file.read(bytes.data() + used, bytes.size() - used)) {
    used += n;
    if (used == bytes.size()) bytes.resize(2 * used + 4096);
  }
  bytes.resize(used);
  return bytes;
}

void writeFile(const Path& path, std::string_view bytes) {
  File file = File::create(path);
  file.write(bytes);
  file.close();
}

TemporaryFolder::TemporaryFolder(const Path& parent, std::string_view prefix) {
  std::string name = parent / (std::string(prefix) + "XXXXXX");
  if (!::mkdtemp(name.data())) throw systemError("cannot create a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace drover
