#include "engine/functions/row_kernel.h"

#include "engine/functions/support/nulls.h"
#include "engine/values/cast.h"

namespace drover {

const std::vector<Value>& Row::values() {
  values_.clear();
  for (size_t i = 0; i < size(); ++i) {
    if (!binding_.arguments[i].spread) {
      values_.push_back(value(i));
      continue;
    }
    for (const Value field : members(i)) values_.push_back(field);
  }
  return values_;
}

void Row::store(const Column& column, Value result) {
  if (result.kind() != column.kind) result = castValue(result, binding_.result.type, zone(), arena);
  column.setValue(index_, result, arena);
}

KernelFactory RowFunction::kernel(const Binding& binding, std::vector<size_t> strict) const {
  return [function = *this, binding, strict = std::move(strict)](Context& context) -> Kernel {
    return [function, binding, strict, &context](std::span<const Column> arguments, size_t rows, Arena& arena) {
      const Column result = Column::make(binding.result.type.kind(), rows, arena);
      std::memset(result.nulls, 0, rows);
      for (const size_t argument : strict) addNulls(result, arguments[argument], rows);
      Row row(arguments, binding, context, arena);
      function.loop_->run(row, result, rows);
      return result;
    };
  };
}

}  // namespace drover
