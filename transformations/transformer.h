// Pig, SQL, shell and copy behind one interface: what a run reads, its checksum, and running it into folders.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/tables/job.h"
#include "views/view.h"

namespace drover {

// A transformation with one partition's values. It refers to no project, so that a worker process can be sent one.
struct BoundScript {
  Transformation::Kind kind = Transformation::Kind::Pig;
  std::shared_ptr<const SourceText> source;
  Path folder;  // the script's

  // For `$name` and `${name}`, where the name is all that stands in the braces, such as "day-1:%Y" or "raw.fullPath".
  // Every `${..}` of the script that means something to us is here. A shell command's environment is `values`.
  std::map<std::string, std::string> parameters;  // vars and `configureWith`: spliced as text
  std::map<std::string, std::string> values;      // a partition's values, paths and secrets: they stay values
  std::vector<std::string> numbers;               // the names of the values that are ints

  std::vector<std::string> locations;  // what a copy reads
};

// Keep one for many scripts. In `setup.outputs` the view's own comes first.
class Transformer {
 public:
  virtual ~Transformer() = default;

  virtual ScriptFacts inspect(const BoundScript& script, const JobSetup& setup) = 0;

  // For a script that was inspected with other values. It may leave out the outputs, and miss mistakes.
  virtual ScriptFacts outline(const BoundScript& script, const JobSetup& setup) { return inspect(script, setup); }

  // An output whose digest has no hash is hashed by its files' names and bytes.
  virtual JobReport run(const BoundScript& script, const JobSetup& setup) = 0;

  // Whether `inspect` may fail only because files that the script takes its schema from are not built yet.
  virtual bool takesSchemaFromFiles(const BoundScript& /*script*/) const { return false; }
};

std::unique_ptr<Transformer> makePigTransformer();
std::unique_ptr<Transformer> makeSqlTransformer();
std::unique_ptr<Transformer> makeShellTransformer();
std::unique_ptr<Transformer> makeCopyTransformer();

// One of each kind, made when it is first needed.
class Transformers {
 public:
  Transformer& of(Transformation::Kind kind);

 private:
  std::map<Transformation::Kind, std::unique_ptr<Transformer>> made_;
};

}  // namespace drover
