// One value of any kind, and the encoding that holds values inside containers.
//
// A boolean, int, long, float or double is held as itself. Every other kind is held as bytes:
//
//   chararray               valid UTF-8
//   bytearray               as loaded
//   biginteger, bigdecimal  the text that Java prints
//   datetime                see datetime.h; the first 8 bytes sort as the instant does
//   tuple                   its fields, each tagged
//   bag                     its tuples, each tagged
//   map                     key, value, key, value.., each tagged; keys are distinct chararrays
//
// So joining two tuples or two bags is joining their bytes. A tagged value is its Kind in one byte, then the number as
// the machine has it, or a length and the bytes. A length is one byte below 255, or 255 and four more.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/values/arena.h"
#include "engine/values/type.h"

namespace drover {

constexpr bool isHeldAsBytes(Kind kind) { return kind > Kind::Double; }

// Bytes that a boolean, int, long, float or double takes.
constexpr size_t numberWidth(Kind kind) { return (0x848410U >> (4 * static_cast<unsigned>(kind))) & 15; }

class Members;

// A view: it does not own its bytes.
class Value {
 public:
  Value() = default;  // null
  explicit Value(bool value) : kind_(Kind::Boolean), word_(value) {}
  explicit Value(int32_t value) : kind_(Kind::Int), word_(static_cast<uint32_t>(value)) {}
  explicit Value(int64_t value) : kind_(Kind::Long), word_(value) {}
  explicit Value(float value) : kind_(Kind::Float), word_(std::bit_cast<uint32_t>(value)) {}
  explicit Value(double value) : kind_(Kind::Double), word_(std::bit_cast<uint64_t>(value)) {}
  Value(Kind kind, std::string_view bytes)
      : kind_(kind), size_(bytes.size()), word_(std::bit_cast<uint64_t>(bytes.data())) {}
  static Value text(std::string_view utf8) { return {Kind::CharArray, utf8}; }

  // Reads the tagged value at `at`, and moves past it.
  static Value decode(const char*& at) {
    Value value;
    value.kind_ = static_cast<Kind>(*at++);
    if (isHeldAsBytes(value.kind_)) {
      value.size_ = static_cast<uint8_t>(*at++);
      if (value.size_ == 255) value.size_ = take<uint32_t>(at);
      value.word_ = std::bit_cast<uint64_t>(at);
      at += value.size_;
    } else if (const size_t width = numberWidth(value.kind_); width == 4) {
      value.word_ = take<uint32_t>(at);
    } else if (width == 8) {
      value.word_ = take<uint64_t>(at);
    } else if (width == 1) {
      value.word_ = take<uint8_t>(at);
    }
    return value;
  }
  static Value decode(std::string_view tagged) {
    const char* at = tagged.data();
    return decode(at);
  }

  Kind kind() const { return kind_; }
  bool isNull() const { return kind_ == Kind::Null; }

  // Each of these is for values of that kind only.
  bool asBoolean() const { return word_ != 0; }
  int32_t asInt() const { return static_cast<int32_t>(word_); }
  int64_t asLong() const { return static_cast<int64_t>(word_); }
  float asFloat() const { return std::bit_cast<float>(static_cast<uint32_t>(word_)); }
  double asDouble() const { return std::bit_cast<double>(word_); }
  uint64_t bits() const { return word_; }  // of any kind that is not held as bytes
  std::string_view bytes() const { return {std::bit_cast<const char*>(word_), size_}; }
  Members members() const;  // of a container; a null has none

 private:
  template <class T>
  static T take(const char*& at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    at += sizeof value;
    return value;
  }

  Kind kind_ = Kind::Null;
  uint32_t size_ = 0;
  uint64_t word_ = 0;
};

// Walks the bytes of a container: `for (Value field : Members(tuple))`, or `next()` until `empty()`.
class Members {
 public:
  explicit Members(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool empty() const { return at_ == end_; }
  Value next() { return empty() ? Value() : Value::decode(at_); }  // null past the end
  std::string_view rest() const { return {at_, end_}; }

  void skip(size_t count) {
    for (; count > 0 && !empty(); --count) Value::decode(at_);
  }
  Value at(size_t index) const {
    Members rest = *this;
    rest.skip(index);
    return rest.next();
  }
  size_t count() const {
    size_t count = 0;
    for (const char* at = at_; at != end_; ++count) Value::decode(at);
    return count;
  }

  struct Iterator {
    const char* at;
    const char* end;
    Value value;
    bool done = false;

    Value operator*() const { return value; }
    Iterator& operator++() {
      done = at == end;
      if (!done) value = Value::decode(at);
      return *this;
    }
    bool operator==(std::default_sentinel_t) const { return done; }
  };
  Iterator begin() const { return ++Iterator{at_, end_}; }
  static std::default_sentinel_t end() { return {}; }

 private:
  const char* at_;
  const char* end_;
};

inline Members Value::members() const { return Members(bytes()); }

// Writes tagged values. To make a container for a column, put its members and call `finish`.
class ValueWriter : public TextBuilder {
 public:
  using TextBuilder::TextBuilder;

  void put(Value value) {
    if (isHeldAsBytes(value.kind())) return put(value.kind(), value.bytes());
    static_assert(std::endian::native == std::endian::little);
    char* at = reserve(9);
    const uint64_t bits = value.bits();
    at[0] = static_cast<char>(value.kind());
    std::memcpy(at + 1, &bits, 8);
    advance(1 + numberWidth(value.kind()));
  }

  void put(Kind kind, std::string_view bytes) {
    if (bytes.size() >= 255) [[unlikely]] {
      const size_t start = open(kind);
      append(bytes);
      return close(start);
    }
    char* at = reserve(2 + bytes.size());
    at[0] = static_cast<char>(kind);
    at[1] = static_cast<char>(bytes.size());
    copyBytes(at + 2, bytes);
    advance(2 + bytes.size());
  }

  // Starts a value whose bytes or members follow, up to the `close` that is given this result.
  size_t open(Kind kind) {
    char* at = reserve(6);
    at[0] = static_cast<char>(kind);
    at[1] = static_cast<char>(255);
    advance(6);
    return size();
  }
  void close(size_t start) {
    const auto length = static_cast<uint32_t>(size() - start);
    std::memcpy(data() + start - 4, &length, 4);
  }
};

// A value that owns its bytes.
class Constant {
 public:
  Constant() = default;  // null
  explicit Constant(Value value) {
    Arena arena;
    ValueWriter writer(arena);
    writer.put(value);
    tagged_ = writer.view();
  }

  Value value() const { return Value::decode(tagged_); }
  const std::string& tagged() const { return tagged_; }
  bool operator==(const Constant&) const = default;

 private:
  std::string tagged_ = std::string(1, '\0');
};

}  // namespace drover
