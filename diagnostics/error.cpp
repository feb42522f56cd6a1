#include "diagnostics/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace drover {
namespace {

constexpr size_t kContextBytes = 100;  // shown on either side of the caret, for very long lines

bool startsCharacter(char c) { return (c & 0xC0) != 0x80; }

std::string excerpt(const Span& span) {
  const std::string_view text = span.source->text;
  const size_t at = std::min<size_t>(span.offset, text.size());
  size_t begin = std::max(text.substr(0, at).rfind('\n') + 1, at - std::min(at, kContextBytes));
  size_t end = std::min({text.find_first_of("\r\n", at), at + kContextBytes, text.size()});
  while (begin < at && !startsCharacter(text[begin])) ++begin;
  while (end < text.size() && !startsCharacter(text[end])) ++end;

  std::string marks;
  for (const char c : text.substr(begin, at - begin)) {
    if (startsCharacter(c)) marks += c == '\t' ? '\t' : ' ';
  }
  const auto width = std::ranges::count_if(text.substr(at, std::min<size_t>(span.length, end - at)), startsCharacter);
  marks += '^';
  if (width > 1) marks.append(width - 1, '~');
  return fmt::format("{:>5} | {}\n      | {}\n", span.line(), text.substr(begin, end - begin), marks);
}

}  // namespace

std::string Diagnostic::render(std::string_view severity) const {
  std::string out = fmt::format("{}{}: {}\n", span ? span.place() + ": " : "", severity, message);
  if (span) out += excerpt(span);
  for (auto caller = span.calledFrom; caller; caller = caller->calledFrom) {
    out += fmt::format("  called from {}\n", caller->place());
  }
  if (!hint.empty()) out += fmt::format("  {}\n", hint);
  return out;
}

Error::Error(Fault fault, std::string message, Span span, std::string hint)
    : Error(fault, std::vector{Diagnostic{std::move(message), std::move(span), std::move(hint)}}) {}

Error::Error(Fault fault, std::vector<Diagnostic> diagnostics) : fault_(fault), diagnostics_(std::move(diagnostics)) {}

std::string Error::render() const {
  std::string out;
  for (const auto& diagnostic : diagnostics_) {
    out += diagnostic.render(fault_ == Fault::Internal ? "internal error" : "error");
  }
  return out;
}

void Error::locate(const Span& span) {
  for (auto& diagnostic : diagnostics_) {
    if (!diagnostic.span) diagnostic.span = span;
  }
}

Error systemError(std::string_view what) {
  return {Fault::Environment, fmt::format("{}: {}", what, std::generic_category().message(errno))};
}

}  // namespace drover
