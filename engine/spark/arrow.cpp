#include "engine/spark/arrow.h"

#include <algorithm>

#include "diagnostics/error.h"

namespace drover::spark {
namespace {

constexpr size_t kFullRows = 32768;
constexpr size_t kFullBytes = 4 << 20;
constexpr size_t kMostBytes = size_t{1} << 30;

std::string toBits(std::string_view bytes, bool inverted) {
  std::string bits((bytes.size() + 7) / 8, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) bits[i / 8] |= static_cast<char>(((bytes[i] != 0) != inverted) << (i % 8));
  return bits;
}

void fromBits(std::string_view bits, bool inverted, std::span<bool> out) {
  for (size_t i = 0; i < out.size(); ++i) out[i] = (((bits[i / 8] >> (i % 8)) & 1) != 0) != inverted;
}

}  // namespace

std::string_view sparkType(Kind kind) {
  switch (kind) {
    case Kind::Boolean: return "BOOLEAN";
    case Kind::Int: return "INT";
    case Kind::Long: return "BIGINT";
    case Kind::Float: return "FLOAT";
    case Kind::Double: return "DOUBLE";
    case Kind::CharArray: return "STRING";
    default: return "BINARY";
  }
}

ArrowWriter::ArrowWriter(std::span<const Type> types) {
  for (const Type& type : types) columns_.push_back({type.kind()});
  if (types.empty()) columns_.push_back({Kind::Boolean});
}

void ArrowWriter::add(const Batch& batch) {
  rows_ += batch.rows;
  if (batch.columns.empty()) columns_[0].data.resize(rows_, 1);
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const Column& column = batch.columns[i];
    Buffers& out = columns_[i];
    out.nulls.append(reinterpret_cast<const char*>(column.nulls), batch.rows);
    if (!isHeldAsBytes(out.kind)) {
      out.data.append(column.as<char>(), batch.rows * slotWidth(out.kind));
      continue;
    }
    for (const auto text : std::span(column.texts(), batch.rows)) {
      out.data += text;
      if (out.data.size() > kMostBytes) throw Error(Fault::Data, "a batch of rows is larger than 1 GiB");
      out.offsets.push_back(static_cast<int32_t>(out.data.size()));
    }
  }
}

bool ArrowWriter::isFull() const {
  size_t bytes = 0;
  for (const Buffers& column : columns_) bytes += column.data.size();
  return rows_ >= kFullRows || bytes >= kFullBytes;
}

void ArrowWriter::moveInto(hosts::Message& message) {
  message.putNumber(std::exchange(rows_, 0));
  for (auto& [kind, nulls, offsets, data] : columns_) {
    message.put(Kind::Bytes, nulls.contains('\1') ? toBits(nulls, true) : "");
    message.put(Kind::Bytes,
                {reinterpret_cast<const char*>(offsets.data()), isHeldAsBytes(kind) ? 4 * offsets.size() : 0});
    kind == Kind::Boolean ? message.put(Kind::Bytes, toBits(data, false)) : message.put(Kind::Bytes, data);
    nulls.clear();
    offsets.resize(1);
    data.clear();
  }
}

Batch readArrow(Members message, std::span<const Type> types, Arena& arena) {
  const auto rows = static_cast<size_t>(message.next().asInt());
  Batch batch{.rows = rows};
  for (const Type& type : types) {
    const auto validity = message.next().bytes(), offsets = message.next().bytes(), data = message.next().bytes();
    const Column column = batch.columns.emplace_back(Column::uninitialised(type.kind(), rows, arena));
    if (rows == 0) continue;
    std::fill_n(column.nulls, rows, false);
    if (!validity.empty()) fromBits(validity, true, {column.nulls, rows});
    if (column.kind == Kind::Boolean) {
      fromBits(data, false, {column.as<bool>(), rows});
    } else if (!isHeldAsBytes(column.kind)) {
      std::memcpy(column.data, data.data(), rows * slotWidth(column.kind));
    } else {
      for (size_t row = 0; row < rows; ++row) {
        std::array<int32_t, 2> range{};
        std::memcpy(range.data(), offsets.data() + 4 * row, sizeof range);
        column.texts()[row] = column.nulls[row] ? std::string_view() : data.substr(range[0], range[1] - range[0]);
      }
    }
  }
  return batch;
}

}  // namespace drover::spark
