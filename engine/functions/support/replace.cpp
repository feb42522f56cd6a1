#include "engine/functions/support/replace.h"

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/values/byte_marks.h"
#include "system/ascii.h"

namespace drover {
namespace {

// After a '$'. Java takes as many digits as still name a group.
std::optional<size_t> takeGroup(std::string_view& text, const Regex& regex) {
  if (text.starts_with('{') && text.contains('}')) {
    const auto name = text.substr(1, text.find('}') - 1);
    text.remove_prefix(name.size() + 2);
    return regex.groupNamed(name);
  }
  std::optional<size_t> group;
  for (; !text.empty() && isDigit(text[0]); text.remove_prefix(1)) {
    const size_t longer = group.value_or(0) * 10 + (text[0] - '0');
    if (longer > regex.groupCount()) break;
    group = longer;
  }
  return group;
}

bool appendReplacement(std::string_view text, const Regex& regex, TextBuilder& out) {
  while (!text.empty()) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c == '$') {
      const auto group = takeGroup(text, regex);
      if (!group) return false;
      out.append(regex.group(*group).value_or(""));
    } else if (c == '\\') {
      if (text.empty()) return false;
      out.append(text[0]);
      text.remove_prefix(1);
    } else {
      out.append(c);
    }
  }
  return true;
}

}  // namespace

LenientRegex::LenientRegex(std::string_view pattern) {
  try {
    regex.emplace(pattern);
  } catch (const Error&) {
    regex.reset();
  }
}

std::optional<std::string_view> replaceAll(std::string_view text, LenientRegex& pattern, std::string_view replacement,
                                           TextBuilder& out) {
  if (!pattern.regex) return {};
  Regex& regex = *pattern.regex;
  size_t copied = 0;
  if (std::ranges::none_of(replacement, [](char c) { return c == '$' || c == '\\'; })) {
    const auto matches = regex.findAll(text);
    if (matches.empty()) return text;
    for (const auto [start, end] : matches) {
      appendPart(out, {text.data() + copied, start - copied}, text);
      out.append(replacement);
      copied = end;
    }
    out.append(text.substr(copied));
    return out.finish();
  }
  if (!regex.find(text)) return text;
  do {
    const auto [start, end] = regex.bounds();
    out.append(text.substr(copied, start - copied));
    if (!appendReplacement(replacement, regex, out)) return out.truncate(0), std::nullopt;
    copied = end;
  } while (regex.findNext());
  out.append(text.substr(copied));
  return out.finish();
}

}  // namespace drover
