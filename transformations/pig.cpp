#include <algorithm>

#include "transformations/scripts.h"

namespace drover {
namespace {

class PigTransformer : public Transformer {
 public:
  ScriptFacts inspect(const BoundScript& script, const JobSetup& setup) override {
    return runner_.inspect(pigScriptOf(script), setup);
  }

  JobReport run(const BoundScript& script, const JobSetup& setup) override {
    return runner_.run(pigScriptOf(script), setup);
  }

  bool takesSchemaFromFiles(const BoundScript& script) const override {
    constexpr std::string_view kLoaders[] = {"JsonLoader", "ParquetLoader", "OrcStorage", "AvroStorage", "-schema"};
    return std::ranges::any_of(kLoaders, [&](std::string_view name) { return script.source->text.contains(name); });
  }

 private:
  PigRunner runner_;
};

}  // namespace

PigScript pigScriptOf(const BoundScript& script) {
  return {.source = script.source, .folder = script.folder, .parameters = script.parameters, .values = script.values};
}

std::unique_ptr<Transformer> makePigTransformer() { return std::make_unique<PigTransformer>(); }

}  // namespace drover
