#include "engine/functions/function.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/functions/families.h"
#include "engine/functions/signature.h"
#include "engine/functions/untyped.h"
#include "system/ascii.h"

namespace drover {
namespace {

std::string signaturesOf(const FunctionTable::Entry& entry) {
  std::string text;
  for (const auto& overload : entry.overloads) text += (text.empty() ? "" : " or ") + overload.signature;
  return text;
}

Error named(const Error& error, Fault fault, std::string_view function) {
  const Diagnostic& diagnostic = error.diagnostics().front();
  return {fault, fmt::format("{}: {}", function, diagnostic.message), diagnostic.span, diagnostic.hint};
}

KernelFactory namingFailures(KernelFactory factory, const std::string& function) {
  return [factory = std::move(factory), &function](Context& context) -> Kernel {
    return [kernel = factory(context), &function](std::span<const Column> arguments, size_t rows, Arena& arena) {
      try {
        return kernel(arguments, rows, arena);
      } catch (const Error& error) {
        if (error.fault() != Fault::Data) throw;
        throw named(error, Fault::Data, function);
      }
    };
  };
}

Error mismatch(const FunctionTable::Entry& entry, const CallSite& site) {
  std::vector<std::string> given;
  for (const auto& argument : site.arguments) given.push_back(argument.spread ? "*" : argument.type.describe());
  std::vector<std::string_view> taken;
  for (const std::string_view signature :
       entry.overloads | std::views::transform(&FunctionTable::Overload::signature)) {
    taken.push_back(signature.substr(0, signature.find(" -> ")));
  }
  const bool wantsBag = taken[0].contains("bag") || taken[0].contains('{');
  const bool hasBag = std::ranges::any_of(site.arguments, [](const auto& a) { return a.type.kind() == Kind::Bag; });
  return {Fault::Definition,
          fmt::format("{} does not take ({})", entry.name, fmt::join(given, ", ")),
          {},
          fmt::format("it takes {}{}", fmt::join(taken, " or "), wantsBag && !hasBag ? "; GROUP makes bags" : "")};
}

Binding bindEntry(const FunctionTable::Entry& entry, const CallSite& site) {
  if (entry.overloads.empty()) {
    throw Error(Fault::Definition, fmt::format("{} is not supported", entry.name), {}, entry.summary);
  }
  const FunctionTable::Overload* best = nullptr;
  Fit fit;
  for (const auto& overload : entry.overloads) {
    auto candidate = fitSignature(overload.signature, site.arguments);
    if (!candidate || (best != nullptr && candidate->cost >= fit.cost)) continue;
    best = &overload;
    fit = std::move(*candidate);
  }
  if (best == nullptr) throw mismatch(entry, site);
  Binding binding{.result = fit.result, .parameters = fit.parameters, .arguments = site.arguments};
  try {
    const RowFunction body = best->setup ? best->setup({site, binding}) : best->body;
    binding.kernel = body.kernel(binding, fit.strict);
    if (entry.package != kInternalPackage) binding.kernel = namingFailures(binding.kernel, entry.name);
  } catch (const Error& error) {
    throw named(error, Fault::Definition, entry.name);
  }
  return binding;
}

FunctionTable makeTable() {
  FunctionTable table;
  table.enterPackage(std::string(kBuiltInPackage));
  for (const auto add : {addAggregates, addStrings, addPatterns, addMath, addDateTimes, addCollections}) add(table);
  for (const auto* name : {"HiveUDF", "HiveUDAF", "HiveUDTF"}) {
    table.refuse(name, "it needs Hive; use a SQL view, or a Python or Java function");
  }
  table.refuse("InvokerGenerator", "use InvokeForString and its kin");
  for (const auto add :
       {addLookups, addPiggybankText, addPiggybankMath, addPiggybankDateTimes, addPiggybankBags, addPiggybankXml,
        addDataFuBags, addDataFuKeyedBags, addDataFuStatistics, addDataFuSampling, addDataFuScalars}) {
    add(table);
  }
  return table;
}

std::vector<Function> listFunctions() {
  std::vector<Function> functions;
  for (const auto& entry : functionTable().entries()) {
    const Function function{entry.package + '.' + entry.name, signaturesOf(entry), entry.summary,
                            [&entry](const CallSite& site) { return bindEntry(entry, site); }};
    functions.push_back(function);
    for (const auto& alias : entry.aliases) functions.emplace_back(function).name = alias;
  }
  functions.append_range(untypedFunctions());
  return functions;
}

const Function* findInPackage(std::string_view package, std::string_view name) {
  const std::string full = fmt::format("{}{}{}", package, package.empty() || package.ends_with('.') ? "" : ".", name);
  const auto found = std::ranges::find(builtInFunctions(), full, &Function::name);
  return found == builtInFunctions().end() ? nullptr : &*found;
}

}  // namespace

const FunctionTable& functionTable() {
  static const FunctionTable table = makeTable();
  return table;
}

const std::vector<Function>& builtInFunctions() {
  static const std::vector<Function> functions = listFunctions();
  return functions;
}

const Function* findFunction(std::string_view name, const Settings& settings) {
  if (const Function* function = findInPackage({}, name)) return function;
  if (const auto imports = settings.properties.find("udf.import.list"); imports != settings.properties.end()) {
    for (const auto package : std::views::split(imports->second, ':')) {
      if (const Function* function = findInPackage(trimmed(std::string_view(package)), name)) return function;
    }
  }
  return findInPackage(kBuiltInPackage, name);
}

std::shared_ptr<const Binding> bindFunction(const Function& function, const CallSite& site) {
  auto binding = std::make_shared<Binding>(function.bind(site));
  binding->name = function.name;
  binding->constructorArguments = site.constructorArguments;
  binding->arguments = site.arguments;
  return binding;
}

}  // namespace drover
