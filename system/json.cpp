#include "system/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "diagnostics/error.h"

namespace drover {
namespace {

constexpr int kDeepest = 100;

Json convert(const nlohmann::json& parsed, int depth) {
  if (depth > kDeepest) throw Error(Fault::Definition, fmt::format("JSON may be nested {} deep at most", kDeepest));
  if (parsed.is_boolean()) return parsed.get<bool>();
  if (parsed.is_number_integer()) return parsed.get<int64_t>();
  if (parsed.is_number()) return parsed.get<double>();
  if (parsed.is_string()) return parsed.get_ref<const std::string&>();
  if (parsed.is_array()) {
    Json::Array items;
    for (const auto& item : parsed) items.push_back(convert(item, depth + 1));
    return items;
  }
  if (parsed.is_null()) return {};
  Json::Object members;
  for (const auto& [key, value] : parsed.items()) members.emplace_back(key, convert(value, depth + 1));
  return Json::object(std::move(members));
}

void writeString(const std::string& text, std::string& out) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : Json(std::string(value)) {}
Json::Json(const char* value) : Json(std::string(value)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(const std::vector<std::string>& items) : Json(Array(items.begin(), items.end())) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json Json::object(Object members) {
  Json object;
  object.value_ = std::move(members);
  return object;
}

Json& Json::set(std::string key, Json value) {
  auto& members = std::get<Object>(value_);
  const auto found = std::ranges::find(members, key, &Object::value_type::first);
  (found != members.end() ? *found : members.emplace_back(std::move(key), Json())).second = std::move(value);
  return *this;
}

std::string Json::text() const {
  std::string out;
  write(out);
  return out;
}

void Json::write(std::string& out) const {
  if (const auto* text = std::get_if<std::string>(&value_)) {
    writeString(*text, out);
  } else if (const auto* flag = std::get_if<bool>(&value_)) {
    out += *flag ? "true" : "false";
  } else if (const auto* whole = std::get_if<int64_t>(&value_)) {
    out += std::to_string(*whole);
  } else if (const auto* real = std::get_if<double>(&value_); real && std::isfinite(*real)) {
    out += fmt::to_string(*real);
  } else if (const auto* items = std::get_if<Array>(&value_)) {
    out += '[';
    for (const auto& item : *items) {
      if (&item != items->data()) out += ',';
      item.write(out);
    }
    out += ']';
  } else if (const auto* members = std::get_if<Object>(&value_)) {
    out += '{';
    for (const auto& member : *members) {
      if (&member != members->data()) out += ',';
      writeString(member.first, out);
      out += ':';
      member.second.write(out);
    }
    out += '}';
  } else {
    out += "null";
  }
}

Json Json::parse(std::string_view text) {
  try {
    return convert(nlohmann::json::parse(text), 0);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // after the library's "[code] "
    throw Error(Fault::Definition, "invalid JSON: " + std::string(message.substr(message.find(' ') + 1)));
  }
}

template <class T>
const T& Json::as(std::string_view kind) const {
  static const T kEmpty{};
  if (isNull()) return kEmpty;
  if (const auto* value = std::get_if<T>(&value_)) return *value;
  throw Error(Fault::Definition, fmt::format("expected {}, but found {:.60}", kind, text()));
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  const auto found = std::ranges::find(members(), key, &Object::value_type::first);
  return found == members().end() ? kNull : found->second;
}

const Json::Object& Json::members() const { return as<Object>("an object"); }
const Json::Array& Json::items() const { return as<Array>("an array"); }
const std::string& Json::string() const { return as<std::string>("a string"); }
int64_t Json::integer() const { return as<int64_t>("a whole number"); }
bool Json::boolean() const { return as<bool>("true or false"); }

double Json::number() const {
  return std::holds_alternative<int64_t>(value_) ? static_cast<double>(integer()) : as<double>("a number");
}

}  // namespace drover
