#include "engine/values/number_text.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

#include "engine/values/cast.h"

namespace drover {
namespace {

template <class Real>
std::optional<Real> parseHexadecimal(std::string_view digits) {
  const size_t power = digits.find_first_of("pP");
  if (power == std::string_view::npos || !(std::isxdigit(static_cast<uint8_t>(digits[0])) || digits[0] == '.'))
    return {};
  Real value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, std::chars_format::hex);
  if (end != digits.end()) return {};
  if (error != std::errc::result_out_of_range) return value;
  return digits[power + 1] == '-' ? 0 : std::numeric_limits<Real>::infinity();
}

template <class Real>
std::optional<Real> parseDecimal(std::string_view text) {
  Real value = 0;
  if (text.empty() || !(isDigit(text[0]) || text[0] == '.')) return {};
  if (fast_float::from_chars(text.begin(), text.end(), value).ptr != text.end()) return {};
  return value;
}

// The grammar of Java's Double.valueOf.
template <class Real>
std::optional<Real> parseReal(std::string_view text) {
  text = trimBlanks(text);
  if (text.empty()) return {};
  const bool negative = text[0] == '-';
  text.remove_prefix(negative || text[0] == '+');
  auto value = parseDecimal<Real>(text);
  if (!value) [[unlikely]] {
    if (text == "NaN") return std::numeric_limits<Real>::quiet_NaN();
    if (!text.empty() && std::string_view("fFdD").contains(text.back())) text.remove_suffix(1);
    if (text == "Infinity") {
      value = std::numeric_limits<Real>::infinity();
    } else if (text.size() > 2 && text[0] == '0' && lowerCase(text[1]) == 'x') {
      value = parseHexadecimal<Real>(text.substr(2));
    } else {
      value = parseDecimal<Real>(text);
    }
  }
  return value && negative ? -*value : value;
}

}  // namespace

std::optional<int64_t> parseInteger(std::string_view text) {
  int64_t value = 0;
  if (readPlainInteger(text, value)) return value;
  if (text.size() > 1 && text[0] == '+' && isDigit(text[1])) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<int32_t> bytesToInt(std::string_view text) {
  if (int64_t value = 0; readPlainInteger(text, value)) [[likely]] {
    return std::in_range<int32_t>(value) ? std::optional<int32_t>(value) : std::nullopt;
  }
  const auto real = bytesToDouble(text);
  return real && *real < 2147483648.0 && *real > -2147483649.0 ? std::optional<int32_t>(*real) : std::nullopt;
}

std::optional<int64_t> bytesToLong(std::string_view text) {
  if (int64_t value = 0; readPlainInteger(text, value)) [[likely]]
    return value;
  text = trimBlanks(text);
  if (!text.empty() && lowerCase(text.back()) == 'l') text.remove_suffix(1);
  if (const auto value = parseInteger(text)) return value;
  const auto real = bytesToDouble(text);
  return real && std::abs(*real) <= 0x1p63 ? std::optional(truncateTo<int64_t>(*real)) : std::nullopt;
}

std::optional<float> bytesToFloat(std::string_view text) { return parseReal<float>(text); }
std::optional<double> bytesToDouble(std::string_view text) {
  if (double value = 0; readShortDecimal(text, value)) return value;
  return parseReal<double>(text);
}

}  // namespace drover
