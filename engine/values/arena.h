// The memory of one batch: handed out by moving a pointer, and taken back all at once.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace drover {

// Most values are short, and a call to memcpy would cost more than their bytes.
[[gnu::always_inline]] inline void copyBytes(char* to, std::string_view from) {
  const size_t size = from.size();
  if (size > 16) {
    std::memcpy(to, from.data(), size);
  } else if (size >= 4) {  // four pieces that overlap as needed, and so no branch on the size
    const size_t second = size >= 8 ? 4 : 0, last = size - 4;
    std::memcpy(to, from.data(), 4);
    std::memcpy(to + second, from.data() + second, 4);
    std::memcpy(to + last - second, from.data() + last - second, 4);
    std::memcpy(to + last, from.data() + last, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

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
    copyBytes(start, bytes);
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
    copyBytes(reserve(bytes.size()), bytes);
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
