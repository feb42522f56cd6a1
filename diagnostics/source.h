// Text that a user wrote, and places in it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace drover {

struct Span;

struct SourceText {
  std::string name;  // as shown to the user
  std::string text;
  // For text that stands inside a larger file, such as a script in a view's YAML: the line it starts on there.
  uint32_t firstLine = 1;
  uint32_t indent = 0;  // and how many columns each of its lines is indented by
};

// A stretch of a source text. The default one is nowhere.
struct Span {
  std::shared_ptr<const SourceText> source;
  uint32_t offset = 0;
  uint32_t length = 0;
  std::shared_ptr<const Span> calledFrom;  // the macro call or IMPORT that led here

  explicit operator bool() const { return source != nullptr; }
  uint32_t line() const;      // from 1
  uint32_t column() const;    // from 1, in characters
  std::string place() const;  // "file:line:column"
};

std::shared_ptr<const SourceText> makeSource(std::string name, std::string text);

}  // namespace drover
