#include "engine/embedded/large_array.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace drover {

Pages::~Pages() {
  if (data_) ::munmap(data_, size_);
}

void Pages::growTo(size_t bytes) {
  constexpr size_t kHugePage = 2 << 20, kSlack = 64;
  if (bytes + kSlack <= size_) return;
  size_t size = std::max(bytes + kSlack, 2 * size_);
  const bool isHuge = size >= kHugePage / 2;
  if (isHuge) size = (size + kHugePage - 1) / kHugePage * kHugePage;
  void* data = data_ ? ::mremap(data_, size_, size, MREMAP_MAYMOVE)
                     : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  if (isHuge) ::madvise(data, size, MADV_HUGEPAGE);
  data_ = data;
  size_ = size;
}

void Pages::swap(Pages& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
}

}  // namespace drover
