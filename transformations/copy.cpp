#include <fmt/format.h>

#include <set>

#include "engine/storage/locations.h"
#include "transformations/transformer.h"

namespace drover {
namespace {

class CopyTransformer : public Transformer {
 public:
  ScriptFacts inspect(const BoundScript& script, const JobSetup& setup) override {
    ScriptFacts facts;
    for (const auto& location : script.locations) {
      facts.tokens += location + "\n";
      facts.pathsRead.push_back({resolveLocation(location, setup.settings)});
    }
    for (const auto& output : setup.outputs) facts.outputs.push_back(output.declared);
    return facts;
  }

  // Files keep their names, unless two have the same: then all are numbered, in the order of `from`.
  JobReport run(const BoundScript& script, const JobSetup& setup) override {
    JobReport report{{setup.outputs.size(), OutputReport()}};
    std::set<Path> seen, names;
    for (const auto& location : script.locations) {
      // A dependency may be one file, or have no files at all.
      const bool whole = location.ends_with("/*") && !visibleFiles(resolveLocation(location, setup.settings));
      for (auto& file : listInputFiles(whole ? location.substr(0, location.size() - 2) : location, setup.settings)) {
        if (!seen.insert(file).second) continue;
        names.insert(file.filename());
        report.filesRead.push_back(std::move(file));
      }
    }
    const JobOutput& output = setup.outputs.front();
    std::filesystem::create_directory(output.folder);
    for (size_t i = 0; i < report.filesRead.size(); ++i) {
      const Path& file = report.filesRead[i];
      const std::string prefix = names.size() == seen.size() ? "" : fmt::format("part-{:05}-", i);
      std::filesystem::copy_file(file, output.folder / (prefix + file.filename().string()));
    }
    report.outputs.front() = {true, output.declared};
    return report;
  }
};

}  // namespace

std::unique_ptr<Transformer> makeCopyTransformer() { return std::make_unique<CopyTransformer>(); }

}  // namespace drover
