// `test`: runs views' unit tests, and reports them as text and as JUnit XML.
#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "app/cli/project/commands.h"
#include "app/cli/project/listing.h"
#include "engine/values/cast.h"
#include "scheduler/view_tests/runner.h"
#include "system/interrupt.h"

namespace drover {
namespace {

using Verdict = TestResult::Outcome;

size_t count(std::span<const TestResult> results, Verdict verdict) {
  return std::ranges::count(results, verdict, &TestResult::outcome);
}

void addTotals(pugi::xml_node node, std::span<const TestResult> results) {
  double seconds = 0;
  for (const auto& result : results) seconds += result.seconds;
  node.append_attribute("tests") = results.size();
  node.append_attribute("failures") = count(results, Verdict::Failed);
  node.append_attribute("errors") = count(results, Verdict::Mistaken);
  node.append_attribute("time") = fmt::format("{:.3f}", seconds);
}

void addCase(pugi::xml_node node, const TestResult& result) {
  node.append_attribute("classname") = result.view;
  node.append_attribute("name") = result.name;
  node.append_attribute("file") = result.span.source->name;
  node.append_attribute("line") = result.span.line();
  node.append_attribute("time") = fmt::format("{:.3f}", result.seconds);
  if (result.outcome != Verdict::Passed) {
    auto problem = node.append_child(result.outcome == Verdict::Failed ? "failure" : "error");
    problem.append_attribute("message") = result.details.substr(0, result.details.find('\n'));
    problem.text() = result.details;
  }
  if (!result.log.empty()) node.append_child("system-err").text() = result.log;
}

std::string junitXml(const std::vector<TestResult>& results) {
  pugi::xml_document document;
  auto suites = document.append_child("testsuites");
  addTotals(suites, results);
  for (const auto ofView : results | std::views::chunk_by([](auto& a, auto& b) { return a.view == b.view; })) {
    auto suite = suites.append_child("testsuite");
    suite.append_attribute("name") = ofView.front().view;
    addTotals(suite, ofView);
    for (const TestResult& result : ofView) addCase(suite.append_child("testcase"), result);
  }
  std::ostringstream text;
  document.save(text, "  ", pugi::format_default | pugi::format_skip_control_chars);
  Arena arena;
  return std::string(bytesToText(text.view(), arena));
}

std::string reportOf(const TestResult& result) {
  const bool passed = result.outcome == Verdict::Passed;
  std::string text = fmt::format("{}  {}: {}  ({:.0f} ms)\n", passed ? "passed" : "FAILED", result.view,
                                 printable(result.name), result.seconds * 1000);
  const std::string more = passed ? "" : result.log + result.details;
  for (const auto line : std::views::split(more, '\n')) {
    if (!line.empty()) text += fmt::format("    {}\n", printable({line.begin(), line.end()}));
  }
  return text;
}

int test(const Arguments& arguments) {
  const Console console = Console::standard();
  const auto project = loadProject(projectOptions(arguments));
  if (!project->problems.empty()) throw Error(Fault::Definition, project->mask(project->problems));
  std::vector<TestResult> results;
  runViewTests(*project, parsePatterns(*project, arguments.all("PATTERN"), nowInMillis() / 1000),
               arguments.get("--name").value_or(""), &interruptFlag(),
               [&](TestResult result) { console.out(reportOf(results.emplace_back(std::move(result)))); });
  if (results.empty() && (arguments.has("PATTERN") || arguments.has("--name"))) {
    throw Error(Fault::Definition, "no test matches", {}, "a view's file lists them under `tests`");
  }
  if (const auto file = arguments.get("--junit")) {
    std::filesystem::create_directories((arguments.directory / *file).parent_path());
    writeFile(arguments.directory / *file, junitXml(results));
  }
  const size_t passed = count(results, Verdict::Passed);
  console.out(results.empty() ? "no view has `tests`\n"
                              : fmt::format("{} passed, {} failed\n", passed, results.size() - passed));
  return count(results, Verdict::Mistaken) > 0 ? kBadUsage : passed < results.size() ? kFailed : 0;
}

}  // namespace

Command testCommand() {
  return {"test",
          "Run views' unit tests, without touching real data",
          "  drover test\n  drover test 'sales/*' --junit report.xml",
          {anyPatterns(),
           {"-k,--name", "TEXT", "Only the tests whose name holds this"},
           {"--junit", "FILE", "Write a JUnit XML report too"},
           varOption()},
          test};
}

}  // namespace drover
