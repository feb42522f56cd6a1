// Values as compact bytes that mean the same on every machine, for stored records and messages between processes.
// A struct takes part through a function `void members(T& value, auto& visit)` that calls visit(value.a, value.b, ..).
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "diagnostics/error.h"

namespace drover {

// A number whose high bits are as likely set as its low ones, such as a hash.
struct Bits64 {
  uint64_t value = 0;
  auto operator<=>(const Bits64&) const = default;
};

static_assert(std::endian::native == std::endian::little);

class Packer {
 public:
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

 private:
  void put(Bits64 bits) { bytes.append(reinterpret_cast<const char*>(&bits.value), sizeof bits.value); }
  void put(double number) { put(Bits64{std::bit_cast<uint64_t>(number)}); }
  void put(std::string_view text) {
    put(text.size());
    bytes += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const std::filesystem::path& path) { put(path.native()); }
  template <class A, class B>
  void put(const std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto rest = static_cast<uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
      bytes += static_cast<char>(rest);
    } else if constexpr (requires { value.begin(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      members(const_cast<T&>(value), *this);
    }
  }
};

// Throws if the bytes end too soon.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }
  bool done() const { return rest_.empty(); }

 private:
  void need(size_t count) const {
    if (count > rest_.size()) throw Error(Fault::Data, "a stored record is damaged");
  }
  std::string_view take(size_t count) {
    need(count);
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      value |= uint64_t{byte & 0x7Fu} << (shift & 63);
      if (byte < 0x80) return value;
    }
  }

  void get(Bits64& bits) { std::memcpy(&bits.value, take(sizeof bits.value).data(), sizeof bits.value); }
  void get(double& value) { std::memcpy(&value, take(sizeof value).data(), sizeof value); }
  void get(std::string_view& text) { text = take(number()); }
  void get(std::string& text) { text = take(number()); }
  void get(std::filesystem::path& path) { path = take(number()); }
  template <class A, class B>
  void get(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& items) {
    const size_t count = number();
    need(count);
    items.resize(count);
    for (auto& item : items) get(item);
  }
  template <class K, class V, class Less>
  void get(std::map<K, V, Less>& entries) {
    for (size_t left = number(); left > 0; --left) {
      std::pair<K, V> entry;
      get(entry);
      entries.insert(entries.end(), std::move(entry));
    }
  }
  template <class T>
  void get(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(number());
    } else {
      members(value, *this);
    }
  }

  std::string_view rest_;
};

std::string pack(const auto&... values) {
  Packer packer;
  packer(values...);
  return std::move(packer.bytes);
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace drover
