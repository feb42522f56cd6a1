#include "diagnostics/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace drover {

uint32_t Span::line() const {
  return source->firstLine + std::ranges::count(std::string_view(source->text).substr(0, offset), '\n');
}

uint32_t Span::column() const {
  auto before = std::string_view(source->text).substr(0, offset);
  before.remove_prefix(before.rfind('\n') + 1);
  return 1 + source->indent + std::ranges::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string Span::place() const { return fmt::format("{}:{}:{}", source->name, line(), column()); }

std::shared_ptr<const SourceText> makeSource(std::string name, std::string text) {
  return std::make_shared<const SourceText>(SourceText{std::move(name), std::move(text)});
}

}  // namespace drover
