// JSON values. Only json.cpp sees the library, whose header is slow to compile.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace drover {

class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;  // keeps its order

  Json();  // null
  Json(bool value);
  Json(int64_t value);
  Json(double value);
  Json(std::string value);
  Json(std::string_view value);
  Json(const char* value);
  Json(Array items);
  Json(const std::vector<std::string>& items);
  Json(std::integral auto value) : Json(static_cast<int64_t>(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  // Out of line, so that users of this header do not each compile the variant's.
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(Object members = {});
  Json& set(std::string key, Json value);  // of an object
  std::string text() const;                // on one line; bytes that are no UTF-8 become U+FFFD

  // These throw a Fault::Definition error for text that is no JSON, or a value of another kind. Null reads as the
  // kind's empty value, and a member that is absent is null.
  static Json parse(std::string_view text);
  const Json& operator[](std::string_view key) const;
  const Object& members() const;
  const Array& items() const;
  const std::string& string() const;
  int64_t integer() const;
  double number() const;
  bool boolean() const;
  bool isNull() const { return value_.index() == 0; }

 private:
  template <class T>
  const T& as(std::string_view kind) const;
  void write(std::string& out) const;

  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object> value_;
};

}  // namespace drover
