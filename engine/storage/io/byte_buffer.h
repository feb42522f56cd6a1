// Bytes that grow at their end and are not cleared first.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace drover {

class ByteBuffer {
 public:
  // This far past the reserved room may be read and written, so that loops can work in whole words.
  static constexpr size_t kSlack = 128;

  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { *this = std::move(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }

  // Room for `size` more bytes; `advance` says how many were used.
  char* reserve(size_t size) {
    if (size >= capacity_ - size_) [[unlikely]]
      grow(size);
    return bytes_.get() + size_;
  }
  void advance(size_t size) { size_ += size; }
  void advanceTo(const char* end) { size_ = end - bytes_.get(); }

  void append(char c) {
    *reserve(1) = c;
    ++size_;
  }
  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(reserve(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  char* data() const { return bytes_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {bytes_.get(), size_}; }
  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  void grow(size_t size) {
    capacity_ = std::max(2 * capacity_, size_ + size + 64);
    auto bytes = std::make_unique_for_overwrite<char[]>(capacity_ + kSlack);
    if (size_ > 0) std::memcpy(bytes.get(), bytes_.get(), size_);
    bytes_ = std::move(bytes);
  }

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace drover
