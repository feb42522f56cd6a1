// Looks at scripts without running them: their checksums, what they read, and their mistakes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "scheduler/planning/binding.h"
#include "scheduler/planning/territory.h"

namespace drover {

struct Inspection {
  Fingerprint fingerprint;
  std::optional<Error> error;
  bool needsData = false;  // the error may go once what the script reads has been built
  std::vector<TableLayout> outputs;
};

class Inspector {
 public:
  Inspector(const Project& project, Watches& watches, int64_t now);

  // Whether an inspection now would find the same. It binds nothing.
  bool stillHolds(const View& view, const Fingerprint& fingerprint);

  Inspection inspect(const View& view, const Values& values);
  const Inspection& sample(const View& view);  // with sampleValues
  TableLayout layoutOf(const View& view);      // as its writer would write it
  void checkDeletions(const View& view, const Values& values);

 private:
  class Tables;

  Digest recipe(const View& view);
  Digest recipe(const View& view, const Reads& reads);
  std::optional<Inspection> attempt(const View& view, const Values& values, std::vector<const View*>& lacking);
  void describe(const ViewBinding& binding, const BoundScript& script, Tables& tables, Inspection& inspection);
  Reads readsOf(const ViewBinding& binding, const ScriptFacts& facts);

  const Project& project_;
  Watches& watches_;
  int64_t now_;
  Transformers transformers_;
  Territory territory_;
  std::vector<Digest> recipes_;
  std::map<const View*, Inspection> samples_;
  std::set<const View*> understood_;  // one partition's script was bound without a mistake
};

}  // namespace drover
