// YAML as a plain tree that knows its places. Scalars stay text: whoever reads one decides its type.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/error.h"

namespace drover {

struct YamlNode {
  enum class Kind : uint8_t { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  uint32_t offset = 0;
  uint32_t keyOffset = 0;
  std::string key;  // for an entry of a map
  std::string text;
  std::vector<YamlNode> children;
};

struct YamlFile {
  std::shared_ptr<const SourceText> source;
  YamlNode root;

  static YamlFile parse(std::string name, std::string text);  // with aliases and `<<` expanded
};

// A node of a file that outlives it, or a key that is absent. What does not fit throws an Error that points at the
// node.
class Yaml {
 public:
  explicit Yaml(const YamlFile& file) : file_(&file), node_(&file.root) {}

  explicit operator bool() const { return node_ && node_->kind != YamlNode::Kind::Null; }
  bool isScalar() const { return node_ && node_->kind == YamlNode::Kind::Scalar; }
  bool isList() const { return node_ && node_->kind == YamlNode::Kind::List; }
  bool isMap() const { return node_ && node_->kind == YamlNode::Kind::Map; }

  Yaml operator[](std::string_view key) const;
  Yaml required(std::string_view key) const;
  std::vector<Yaml> entries() const;  // of a map; none if absent
  std::vector<Yaml> items() const;    // of a list; any other value is a list of one
  void allowKeys(std::initializer_list<std::string_view> keys) const;

  const std::string& key() const { return node_->key; }
  const std::string& text() const;
  bool boolean() const;
  int64_t integer(int64_t least, int64_t most) const;
  double seconds() const;  // "90s", "1h30m", "2d"; a bare number counts seconds

  // A scalar as a script, whose lines and columns are those of the file.
  std::shared_ptr<const SourceText> embeddedSource() const;

  Span span() const;
  Span keySpan() const;
  [[noreturn]] void fail(std::string message, std::string hint = {}) const;

 private:
  Yaml(const YamlFile* file, const YamlNode* node) : file_(file), node_(node) {}

  const YamlFile* file_;
  const YamlNode* node_;
};

}  // namespace drover
