#include "engine/embedded/group_keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

namespace drover {
namespace {

// No text packs to this: it has no length, yet a tail.
constexpr PackedText kNullKey{0, 1};

// The mixing step of wyhash, and of XXH3 for short inputs.
uint64_t fold(uint64_t a, uint64_t b) {
  const auto product = static_cast<__uint128_t>(a ^ 0xA0761D6478BD642F) * (b ^ 0xE7037ED1A0B428DB);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t hashOf(const PackedText& key) {
  if (key.isInline()) return fold(key.head, key.tail) * 0x9E3779B97F4A7C15;
  const std::string_view bytes = key.view();
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

KeyCodec::KeyCodec(const std::vector<Type>& types) {
  for (const auto& type : types) kinds_.push_back(type.kind());
}

EncodedKeys KeyCodec::encode(const Batch& batch, Arena& arena) const {
  const size_t rows = batch.rows;
  const EncodedKeys encoded{arena.allocate<PackedText>(rows), arena.allocate<uint64_t>(rows)};
  if (kinds_.size() != 1) {
    ValueWriter tuple(arena);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < kinds_.size(); ++i) tuple.put(batch.columns[i].value(row));
      encoded.keys[row] = PackedText::of(tuple.finish());
    }
  } else if (const Column& column = batch.columns[0]; isHeldAsBytes(column.kind)) {
    for (size_t row = 0; row < rows; ++row) {
      encoded.keys[row] = column.nulls[row] ? kNullKey : PackedText::of(column.texts()[row]);
    }
  } else {
    const size_t width = numberWidth(column.kind);
    for (size_t row = 0; row < rows; ++row) {
      encoded.keys[row] = column.nulls[row] ? kNullKey : PackedText::of({column.as<char>() + row * width, width});
    }
  }
  for (size_t row = 0; row < rows; ++row) encoded.hashes[row] = hashOf(encoded.keys[row]);
  return encoded;
}

void KeyCodec::decode(std::span<const PackedText* const> keys, std::vector<Column>& columns, Arena& arena) const {
  const size_t first = columns.size();
  for (const Kind kind : kinds_) columns.push_back(Column::make(kind, keys.size(), arena));
  for (size_t row = 0; row < keys.size(); ++row) {
    const std::string_view bytes = keys[row]->view();
    if (kinds_.size() != 1) {
      Members fields(bytes);
      for (size_t i = first; i < columns.size(); ++i) columns[i].setValue(row, fields.next(), arena);
    } else if (keys[row]->head == kNullKey.head && keys[row]->tail == kNullKey.tail) {
      continue;
    } else if (isHeldAsBytes(kinds_[0])) {
      columns[first].set(row, bytes);
    } else {
      std::memcpy(columns[first].as<char>() + row * bytes.size(), bytes.data(), bytes.size());
      columns[first].nulls[row] = false;
    }
  }
}

}  // namespace drover
