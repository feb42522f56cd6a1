// Piggybank's XMLLoader: the text of each element of one name. Like the original, it knows nothing of comments.
#include <fmt/format.h>

#include "engine/storage/formats/formats.h"
#include "engine/storage/text/field_scan.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Element {
  size_t begin = kNowhere;
  size_t end = kNowhere;  // nowhere if the text ends first
};

// Just after the '>' that is in no attribute's value.
size_t endOfTag(std::string_view text, size_t at) {
  for (; at < text.size(); ++at) {
    if (text[at] == '>') return at + 1;
    if (text[at] == '"' || text[at] == '\'') at = text.find(text[at], at + 1);
    if (at == kNowhere) break;
  }
  return kNowhere;
}

// The next one that lies in no other of its name.
Element findElement(std::string_view text, size_t from, std::string_view name) {
  Element element;
  size_t depth = 0;
  for (size_t at = from; (at = text.find(name, at)) != kNowhere;) {
    const std::string_view before = text.substr(from, at - from);
    const size_t after = at + name.size();
    const bool opens = before.ends_with('<'), closes = depth > 0 && before.ends_with("</");
    const bool nameEnds = after == text.size() || isSpace(text[after]) || text[after] == '>' || text[after] == '/';
    if (!nameEnds || !(opens || closes)) {
      ++at;
      continue;
    }
    if (depth == 0) element.begin = at - 1;
    at = endOfTag(text, after);
    if (at == kNowhere) break;
    depth = closes ? depth - 1 : depth + (text[at - 2] != '/');
    if (depth == 0) return {element.begin, at};
  }
  return element;
}

size_t wholeElements(std::string_view text, std::string_view name) {
  for (size_t whole = 0;;) {
    const Element element = findElement(text, whole, name);
    if (element.end != kNowhere) {
      whole = element.end;
    } else if (element.begin != kNowhere) {
      return element.begin;
    } else {
      const size_t lastTag = text.rfind('<');  // its name may be cut short
      return lastTag != kNowhere && lastTag >= whole && text.size() - lastTag <= name.size() ? lastTag : text.size();
    }
  }
}

void splitElements(const Block& block, std::string_view name, FieldIndex& index) {
  const std::string_view text = block.text();
  index.clear();
  size_t line = 0;
  for (Element element{0, 0};;) {
    const size_t previous = element.begin;
    element = findElement(text, element.end, name);
    if (element.begin == kNowhere) return;
    line += std::ranges::count(text.substr(previous, element.begin - previous), '\n');
    if (element.end == kNowhere) {
      throw Error(Fault::Data, fmt::format("{}: <{}> is never closed", block.origin->place(line), name));
    }
    char* to = index.copies().reserve(element.end - element.begin);
    for (const char c : text.substr(element.begin, element.end - element.begin)) {
      *to = c;
      to += c != '\n' && c != '\r';
    }
    index.copies().advanceTo(to);
    index.endField();
    index.endRow(line);
  }
}

}  // namespace

Reading readXml(const FormatCall& call) {
  const std::string name = call.argument(0);
  if (name.empty() || name.find_first_of("<>/ ") != kNowhere) {
    throw call.mistake(fmt::format("takes the name of an element, not '{}'", name));
  }
  return {[&context = call.context, name](std::vector<Path> files, const std::vector<ScanColumn>& columns) {
    return scanFields({std::move(files), [name](const Block& bytes) { return wholeElements(bytes.text(), name); }},
                      {[name](Block& block, FieldIndex& index) { splitElements(block, name, index); }}, columns,
                      context);
  }};
}

}  // namespace drover
