#include "engine/plan/evaluate/row_order.h"

#include <algorithm>

namespace drover {

void RowOrder::sort(std::span<uint32_t> rows, size_t head) const {
  const auto before = [this](uint32_t i, uint32_t j) {
    const auto order = compare(i, j);
    return order == 0 ? i < j : order < 0;
  };
  if (head < rows.size() / 2) {
    std::partial_sort(rows.begin(), rows.begin() + head, rows.end(), before);
  } else {
    std::sort(rows.begin(), rows.end(), before);
  }
}

}  // namespace drover
