// Memory for a table that is used at random. It starts as zeros, grows without being copied, and lies on huge pages
// where the system has them, which spares most page faults and misses of the address cache.
#pragma once

#include <cstddef>

namespace drover {

class Pages {
 public:
  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  void* data() const { return data_; }
  void growTo(size_t bytes);  // may move them
  void swap(Pages& other) noexcept;

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

template <class T>
class LargeArray {
 public:
  T* data() const { return static_cast<T*>(pages_.data()); }
  T& operator[](size_t index) const { return data()[index]; }
  void growTo(size_t count) { pages_.growTo(count * sizeof(T)); }
  void swap(LargeArray& other) noexcept { pages_.swap(other.pages_); }

 private:
  Pages pages_;
};

}  // namespace drover
