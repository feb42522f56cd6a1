// A view, as its YAML file declares it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/table_layout.h"
#include "system/file.h"
#include "views/template.h"
#include "views/yaml.h"

namespace drover {

struct Parameter {
  std::string name;
  ParameterType type = ParameterType::String;
  std::string from, to;  // as Calendar::resolve reads them; empty: open
  Values values;         // empty: any
};

// A level of folders in the warehouse, and a column of the table: a parameter, or a value derived from them.
struct Level {
  TableField field;
  Template value;
};

// One value or a range in a dependency's pattern.
struct DependencyTerm {
  Template first;
  std::optional<Template> last;
};

struct Dependency {
  std::string name;
  std::string pattern;  // with vars filled in
  bool optional = false;
  Span span;

  struct Target {
    const View* view = nullptr;
    std::vector<std::vector<DependencyTerm>> parts;  // for each of its parameters; no terms mean all values
  };
  std::vector<Target> targets;  // the views that the pattern names: one, unless it has a list or `*` there
};

struct FurtherOutput {
  std::string name;
  std::string viewName;
  Span span;
  const View* view = nullptr;
};

// The `${..}` of a script that mean something to us, each by the text in its braces.
using References = std::vector<std::pair<std::string, Template>>;

struct Check {
  enum class Kind : uint8_t { NotNull, Unique, MinRows, Sql };

  Kind kind = Kind::NotNull;
  std::vector<std::string> columns;
  uint64_t rows = 0;
  std::shared_ptr<const SourceText> query;
  References references;
  Span span;
};

struct Located {
  Template value;
  Span span;
};

struct Transformation {
  enum class Kind : uint8_t { Pig, Sql, Shell, Copy };

  Kind kind = Kind::Pig;
  std::shared_ptr<const SourceText> script;                // for a copy, its globs, one a line
  Path scriptFile;                                         // absolute; empty if the script stands in the YAML
  std::vector<std::pair<std::string, Template>> settings;  // `configureWith`; a shell command's `env`
  References references;
  std::vector<Located> dirsToDelete;
  std::vector<Located> from;
  Span span;
};

std::string_view nameOf(Transformation::Kind kind);

struct View {
  std::string name;                      // "package/view"
  std::string table;                     // "package.view", or what `table` says
  size_t index = 0;                      // in Project::views
  std::shared_ptr<const YamlFile> file;  // its source's name is the path from the project root
  bool broken = false;                   // see Project::problems; only the names above are reliable
  std::string description;

  std::vector<Parameter> parameters;  // those that make a partition's name
  std::vector<Level> levels;
  TableLayout layout;  // as far as it is declared

  std::optional<Template> location;
  std::optional<Template> readyWhen;

  std::vector<Dependency> dependencies;  // in the order of their names
  std::optional<Transformation> transformation;
  std::vector<FurtherOutput> outputs;
  const View* producer = nullptr;  // the view that lists this one in its `outputs`
  std::vector<Located> inputs;
  std::vector<Check> checks;

  std::optional<std::string> version;
  bool materializeOnce = false;
  std::string rebuildFrom;             // empty: always
  std::optional<double> due, timeout;  // in seconds
  std::optional<unsigned> retries;
  std::string engine;  // empty: the project's

  bool isSource() const { return !transformation && !producer; }  // its data is delivered, imported or inserted
  const View& writer() const { return producer ? *producer : *this; }
  Yaml yaml() const { return Yaml(*file); }      // for `exports` and `tests`
  std::optional<size_t> shortestPeriod() const;  // which of its parameters says when
};

}  // namespace drover
