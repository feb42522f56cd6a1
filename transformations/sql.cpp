#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/spark/sql_view.h"
#include "transformations/scripts.h"

namespace drover {
namespace {

SqlSubstitution substitution(const BoundScript& script, const std::string& name) {
  using enum SqlSubstitution::Kind;
  if (const auto value = script.values.find(name); value != script.values.end()) {
    return {std::ranges::contains(script.numbers, name) ? Number : String, value->second};
  }
  if (const auto text = script.parameters.find(name); text != script.parameters.end()) return {Text, text->second};
  if (name.starts_with("env.")) environmentValue(name.substr(4));
  std::vector<std::string> known;
  for (const auto* names : {&script.values, &script.parameters}) known.append_range(std::views::keys(*names));
  throw Error(Fault::Definition, fmt::format("unknown name '{}' in ${{..}}", name), {}, didYouMean(name, known));
}

class SqlTransformer : public Transformer {
 public:
  ScriptFacts inspect(const BoundScript& script, const JobSetup& setup) override {
    if (setup.engine == "spark") return spark::inspectSql(sqlScriptOf(script), setup);
    return runner_.inspect(sqlScriptOf(script), setup);
  }

  ScriptFacts outline(const BoundScript& script, const JobSetup& setup) override {
    return setup.engine == "spark" ? inspect(script, setup) : outlineSql(sqlScriptOf(script), setup.settings);
  }

  JobReport run(const BoundScript& script, const JobSetup& setup) override {
    if (setup.engine == "spark") return spark::runSql(sqlScriptOf(script), setup, spark_);
    return runner_.run(sqlScriptOf(script), setup);
  }

  bool takesSchemaFromFiles(const BoundScript& script) const override {
    return script.source->text.contains("read_") || script.source->text.contains("fullPath");
  }

 private:
  SqlRunner runner_;
  spark::Sessions spark_;
};

}  // namespace

SqlScript sqlScriptOf(const BoundScript& script) {
  return {script.source, [script](std::string_view name) { return substitution(script, std::string(name)); }};
}

std::unique_ptr<Transformer> makeSqlTransformer() { return std::make_unique<SqlTransformer>(); }

}  // namespace drover
