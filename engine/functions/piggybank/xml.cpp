// Piggybank's XPath functions. The parser reads no external entities and expands none that a document defines.
#include <fmt/format.h>

#include <pugixml.hpp>

#include "engine/functions/families.h"
#include "engine/functions/support/cached.h"
#include "engine/values/cast.h"
#include "engine/values/text.h"

namespace drover {
namespace {

struct Query {
  explicit Query(std::string_view text) try : path(std::string(text).c_str()) {
  } catch (const pugi::xpath_exception& error) {
    failCall(fmt::format("malformed XPath {}: {}", quoteExcerpt(text), error.what()));
  }

  pugi::xpath_query path;
};

struct PrefixRemover : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (const char* colon = std::strchr(node.name(), ':')) node.set_name(std::string(colon + 1).c_str());
    return true;
  }
};

// The last argument says whether elements are found whatever their namespace, which is the default.
bool loadDocument(Row& row, pugi::xml_document& document) {
  constexpr size_t kIgnoreNamespaces = 3;
  const auto text = row.text(0);
  if (!document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8))
    return false;
  std::string_view path = row.text(1);
  while (path.contains("::")) path.remove_prefix(path.find("::") + 2);
  if ((row.size() <= kIgnoreNamespaces || row.get<bool>(kIgnoreNamespaces)) && !path.contains(':')) {
    PrefixRemover remover;
    document.traverse(remover);
  }
  return true;
}

// A character reference may stand for what is no character.
std::string_view textOf(const pugi::xpath_query& query, const pugi::xpath_node& node, Arena& arena) {
  return bytesToText(arena.copy(query.evaluate_string(node)), arena);
}

RowFunction evaluate(const Call& call) {
  return [path = CompiledArgument<Query>(call, 1), self = Cached<Query>(),
          all = call.binding.result.type.kind() == Kind::Tuple](Row& row) mutable -> std::optional<std::string_view> {
    pugi::xml_document document;
    if (!loadDocument(row, document)) return {};
    const pugi::xpath_query& query = path(row).path;
    if (!all) return textOf(query, document, row.arena);
    if (query.return_type() != pugi::xpath_type_node_set) return {};
    pugi::xpath_node_set nodes = query.evaluate_node_set(document);
    nodes.sort();
    for (const auto& node : nodes) row.out.put(Value::text(textOf(self(".").path, node, row.arena)));
    return row.out.finish();
  };
}

}  // namespace

void addPiggybankXml(FunctionTable& table) {
  table.enterPackage(piggybankPackage(".xml"));
  table.add("XPath", "(xml: chararray, path: chararray, [cache: boolean], [ignore_namespaces: boolean]) -> chararray",
            "The text of an XPath 1.0 expression; null for malformed XML.", evaluate);
  table.add("XPathAll", "(xml: chararray, path: chararray, [cache: boolean], [ignore_namespaces: boolean]) -> tuple",
            "The text of each node that it selects.", evaluate);
}

}  // namespace drover
