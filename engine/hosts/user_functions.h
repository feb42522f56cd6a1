// The functions that one script can call: the built-in ones, and those of the Python files and jars that it registers.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/function.h"
#include "engine/runtime/context.h"

namespace drover {

// REGISTER location [USING language [AS nameSpace]]
struct Registration {
  std::string location;  // a file or a glob
  std::string language;  // as written: jython, streaming_python or an engine's class; empty for jars
  std::string nameSpace;
  Path folder;  // where a relative location is looked for first, before the settings' directory
};

// Python and Java run in processes of their own, which start when a name first needs them. Bindings stay usable after
// this object has gone. The context must outlive both. All calls throw an Error without a span.
class UserFunctions {
 public:
  explicit UserFunctions(Context& context);
  ~UserFunctions();

  // A jar that is not there only matters once a class is missing.
  void add(const Registration& registration);
  const std::vector<Registration>& registrations() const;

  // The registered files that exist, and the modules beside them that Python has imported. Absolute.
  std::vector<Path> files() const;

  // By the name that the script wrote, after DEFINE. The result lives as long as this object.
  const Function& find(std::string_view name);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
