// The memory of one batch: handed out by moving a pointer, and taken back all at once.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace drover {

class Arena {
 public:
  // Everything that an arena hands out may be read, but not written, this far past its end.
  static constexpr size_t kSlack = 64;

  template <class T = char>
  T* allocate(size_t count) {
    const size_t size = (count * sizeof(T) + 7) & ~size_t{7};
    if (size >= static_cast<size_t>(end_ - next_)) [[unlikely]]
      grow(size);
    char* start = next_;
    next_ += size;
    return reinterpret_cast<T*>(start);
  }

  std::string_view copy(std::string_view bytes) {
    char* start = allocate(bytes.size());
    if (!bytes.empty()) std::memcpy(start, bytes.data(), bytes.size());
    return {start, bytes.size()};
  }

  // What was handed out so far, so that later allocations can be taken back alone.
  struct Mark {
    size_t block = 0;
    char* next = nullptr;
  };
  Mark mark() const { return {inUse_, next_}; }
  void rewind(Mark mark);
  void reset() { rewind({}); }  // keeps the blocks for the next batch

  size_t capacity() const;

 private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    size_t size;
  };

  void grow(size_t size);

  std::vector<Block> blocks_;
  size_t inUse_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

// Builds byte strings of unknown length in an arena, one after another. It must not outlive the arena's reset.
class TextBuilder {
 public:
  explicit TextBuilder(Arena& arena) : arena_(arena) {}

  // Room for `size` more bytes; `advance` says how many were used.
  char* reserve(size_t size) {
    if (size >= static_cast<size_t>(end_ - next_)) [[unlikely]]
      grow(size);
    return next_;
  }
  void advance(size_t size) { next_ += size; }

  void append(char c) {
    *reserve(1) = c;
    ++next_;
  }
  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(reserve(bytes.size()), bytes.data(), bytes.size());
    next_ += bytes.size();
  }

  char* data() const { return begin_; }
  size_t size() const { return next_ - begin_; }
  std::string_view view() const { return {begin_, size()}; }
  void truncate(size_t size) { next_ = begin_ + size; }

  // Ends this string and starts the next.
  std::string_view finish() {
    const auto bytes = view();
    begin_ = next_;
    return bytes;
  }

 private:
  void grow(size_t size);

  Arena& arena_;
  size_t step_ = 256;
  char* begin_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace drover
