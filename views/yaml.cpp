#include "views/yaml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "diagnostics/suggest.h"
#include "system/ascii.h"

namespace drover {
namespace {

using NodeKind = YamlNode::Kind;

constexpr size_t kMaxBytes = 16 << 20, kMaxNodes = 1'000'000, kMaxDepth = 100;

Span spanAt(const std::shared_ptr<const SourceText>& source, size_t offset, size_t length) {
  offset = std::min(offset, source->text.size());
  const size_t lineEnd = std::min(source->text.find_first_of("\r\n", offset), source->text.size());
  return {source, static_cast<uint32_t>(offset), static_cast<uint32_t>(std::min(length, lineEnd - offset))};
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(YamlFile& file) : file_(file) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    add({.kind = NodeKind::Scalar, .offset = offsetOf(mark), .text = text}, anchor);
  }
  // A word that YAML reads as null keeps its spelling, for the places that want a string.
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    YamlNode node{.offset = offsetOf(mark)};
    const auto rest = std::string_view(file_.source->text).substr(node.offset);
    const auto word = rest.substr(0, rest.find_first_of(" \t\r\n,]}:"));
    const bool isNextKey = !open_.empty() && open_.back().key && rest.substr(word.size()).starts_with(':');
    if ((equalsIgnoringCase(word, "null") || word == "~") && !isNextKey) node.text = word;
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(offsetOf(mark), "an alias cannot stand inside what it names");
    count(found->second, open_.size());
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    begin(NodeKind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    begin(NodeKind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<YamlNode> key;
    std::vector<YamlNode> merged;
  };

  uint32_t offsetOf(const YAML::Mark& mark) const {
    return std::min<size_t>(std::max(mark.pos, 0), file_.source->text.size());
  }

  [[noreturn]] void fail(size_t offset, std::string message, std::string hint = {}) const {
    throw Error(Fault::Definition, std::move(message), spanAt(file_.source, offset, 1), std::move(hint));
  }

  void count(const YamlNode& node, size_t depth) {
    bytes_ += node.text.size() + node.key.size();
    if (depth > kMaxDepth) fail(node.offset, fmt::format("nested more than {} levels deep", kMaxDepth));
    if (++nodes_ > kMaxNodes || bytes_ > kMaxBytes) fail(node.offset, "the aliases in this file expand too far");
    for (const auto& child : node.children) count(child, depth + 1);
  }

  void begin(NodeKind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.kind = kind, .offset = offsetOf(mark)}, anchor});
    count(open_.back().node, open_.size());
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.node.kind == NodeKind::Map) {
      std::set<std::string> keys;
      for (const auto& entry : done.node.children) {
        if (!keys.insert(entry.key).second) fail(entry.keyOffset, fmt::format("'{}' is given twice", entry.key));
      }
      for (auto& entry : done.merged) {
        if (keys.insert(entry.key).second) done.node.children.push_back(std::move(entry));
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void merge(Open& into, YamlNode node) const {
    if (node.kind == NodeKind::Scalar) fail(node.offset, "`<<` takes a map, or a list of maps");
    for (auto& child : node.children) {
      node.kind == NodeKind::List ? merge(into, std::move(child)) : into.merged.push_back(std::move(child));
    }
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (node.kind == NodeKind::Null) return;
      if (file_.root.kind != NodeKind::Null) fail(node.offset, "a file holds one YAML document");
      file_.root = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == NodeKind::List) return parent.node.children.push_back(std::move(node));
    if (!parent.key) {
      if (node.kind > NodeKind::Scalar) fail(node.offset, "a key must be text", "put a value with braces in quotes");
      parent.key = std::move(node);
      return;
    }
    node.key = std::move(parent.key->text);
    node.keyOffset = parent.key->offset;
    parent.key.reset();
    if (node.kind == NodeKind::Null && node.text.empty()) node.offset = node.keyOffset;
    node.key == "<<" ? merge(parent, std::move(node)) : parent.node.children.push_back(std::move(node));
  }

  YamlFile& file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  size_t nodes_ = 0, bytes_ = 0;
};

std::string syntaxHint(std::string_view text, size_t offset) {
  const size_t begin = text.substr(0, offset).rfind('\n') + 1;
  const auto line = text.substr(begin, text.find('\n', begin) - begin);
  if (text.contains('\r') && !text.contains('\n')) return "its lines end in a bare CR: save it with LF or CRLF";
  if (trimmed(text).starts_with("```")) return "remove the ``` lines around it";
  if (text.contains(":\xC2\xA0")) return "a colon is followed by a no-break space: type a plain one";
  if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) return "indent with spaces, not tabs";
  if (line.contains("${")) return "inside [..] or {..}, put a value with ${..} in quotes";
  return "check the indentation, and put a value that holds ': ' or starts with a symbol in quotes";
}

std::optional<double> unitInSeconds(std::string_view unit) {
  if (unit == "ms") return 0.001;
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400}};
  for (const auto& [name, seconds] : kUnits) {
    if (name.starts_with(unit)) return seconds;
  }
  return std::nullopt;
}

}  // namespace

YamlFile YamlFile::parse(std::string name, std::string text) {
  if (text.size() > kMaxBytes) throw Error(Fault::Definition, name + " is larger than 16 MB");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);  // the parser's positions do not count it
  YamlFile file{makeSource(std::move(name), std::move(text))};
  std::istringstream stream(file.source->text);
  try {
    YAML::Parser parser(stream);
    TreeBuilder builder(file);
    // The parser reports an empty document for ever where it meets a stray comma.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > 8) throw YAML::ParserException(YAML::Mark(), "unexpected text outside any key");
    }
  } catch (const YAML::Exception& error) {
    const Span span = spanAt(file.source, std::max(error.mark.pos, 0), 1);
    throw Error(Fault::Definition, "not valid YAML: " + error.msg, span, syntaxHint(file.source->text, span.offset));
  }
  return file;
}

Yaml Yaml::operator[](std::string_view key) const {
  if (!*this) return {file_, nullptr};
  if (!isMap()) fail("expected keys with values here");
  const auto found = std::ranges::find(node_->children, key, &YamlNode::key);
  return {file_, found == node_->children.end() ? nullptr : &*found};
}

Yaml Yaml::required(std::string_view key) const {
  const Yaml value = (*this)[key];
  if (!value) fail(fmt::format("'{}' is missing here", key));
  return value;
}

std::vector<Yaml> Yaml::entries() const {
  if (!*this) return {};
  if (!isMap()) fail("expected keys with values here", "write `name: value`, with a plain space after the colon");
  std::vector<Yaml> all;
  all.reserve(node_->children.size());
  for (const auto& child : node_->children) all.push_back({file_, &child});
  return all;
}

std::vector<Yaml> Yaml::items() const {
  if (!*this) return {};
  if (!isList()) return {*this};
  std::vector<Yaml> all;
  for (const auto& child : node_->children) all.push_back({file_, &child});
  return all;
}

void Yaml::allowKeys(std::initializer_list<std::string_view> keys) const {
  for (const Yaml& entry : entries()) {
    if (std::ranges::contains(keys, entry.key())) continue;
    std::string hint = didYouMean(entry.key(), {keys.begin(), keys.end()});
    if (hint.empty()) hint = fmt::format("the keys here are {}", fmt::join(keys.begin(), keys.end(), ", "));
    throw Error(Fault::Definition, fmt::format("unknown key '{}'", entry.key()), entry.keySpan(), hint);
  }
}

const std::string& Yaml::text() const {
  if (!node_ || (node_->kind == NodeKind::Null && node_->text.empty())) fail("a value is missing here");
  if (node_->kind > NodeKind::Scalar)
    fail("expected a single value here", "put text that starts with { or [ in quotes");
  return node_->text;
}

bool Yaml::boolean() const {
  const std::string word = lowerCase(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(fmt::format("expected true or false, not '{}'", text()));
}

int64_t Yaml::integer(int64_t least, int64_t most) const {
  const std::string& digits = text();
  int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || value < least || value > most) {
    fail(fmt::format("expected a whole number from {} to {}, not '{}'", least, most, digits));
  }
  return value;
}

double Yaml::seconds() const {
  constexpr double kLongest = 1e10;
  std::string_view rest = trimmed(text());
  double total = 0;
  do {
    double amount = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), amount);
    rest = trimmed(rest.substr(end - rest.data()));
    const auto unit = rest.substr(0, std::ranges::find_if_not(rest, isLetter) - rest.begin());
    const auto factor = unitInSeconds(lowerCase(unit));
    if (error != std::errc() || !factor || !(amount >= 0 && amount * *factor < kLongest)) {
      fail(fmt::format("'{}' is not a length of time", text()), "write it like 500ms, 90s, 15m, 2h or 1d");
    }
    total += amount * *factor;
    rest = trimmed(rest.substr(unit.size()));
  } while (!rest.empty());
  return total;
}

std::shared_ptr<const SourceText> Yaml::embeddedSource() const {
  const std::string& all = file_->source->text;
  Span start = span();
  const char opening = start.offset < all.size() ? all[start.offset] : ' ';
  if (opening == '"' || opening == '\'') ++start.offset;
  SourceText source{file_->source->name, text(), start.line(), start.column() - 1};
  if (opening == '|' || opening == '>') {
    const size_t first = std::min(all.find_first_not_of(" \r\n", all.find('\n', start.offset)), all.size());
    source.firstLine += 1;
    source.indent = Span{file_->source, static_cast<uint32_t>(first)}.column() - 1;
  }
  return std::make_shared<const SourceText>(std::move(source));
}

Span Yaml::span() const {
  return node_ ? spanAt(file_->source, node_->offset, std::max<size_t>(node_->text.size(), 1)) : Span{file_->source};
}

Span Yaml::keySpan() const { return spanAt(file_->source, node_->keyOffset, node_->key.size()); }

void Yaml::fail(std::string message, std::string hint) const {
  throw Error(Fault::Definition, std::move(message), span(), std::move(hint));
}

}  // namespace drover
