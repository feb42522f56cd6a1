// libFuzzer's entry to the Pig parser: any bytes must give statements or mistakes that can be shown.
#include "engine/pig/text/parser.h"

#include <cstdint>
#include <cstdlib>

#include "engine/pig/text/scanning.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace drover;
  const auto source = makeSource("fuzz", std::string(data, data + size));
  const auto checkSpan = [](const Span& span) {
    if (span && size_t{span.offset} + span.length > span.source->text.size()) std::abort();
  };

  pig::isCompleteInput(source->text);
  pig::Parameters parameters([](const std::string& command) { return command; });
  parameters.setValue("day", "it's\\");
  pig::Macros macros;
  const auto script = pig::parseScript(source, parameters, macros, {});
  for (const auto& statement : script.statements) checkSpan(statement.span);
  for (const auto& error : script.errors) {
    checkSpan(error.span);
    error.render();
  }
  try {
    parameters.assignFrom(source);
  } catch (const Error& error) {
    error.render();
  }
  return 0;
}
