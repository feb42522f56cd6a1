#include "engine/sql/lineage.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/sql/messages.h"
#include "engine/sql/results.h"
#include "system/json.h"

namespace drover::sql {
namespace {

using Origins = std::set<ColumnOrigin>;

struct Traced {
  std::string relation;  // the alias that qualifies it
  std::string name;      // "*": any number of columns whose names are not known
  Origins origins;
  bool merged = false;  // USING has joined it to an earlier column, so a plain star leaves it out
};

using Columns = std::vector<Traced>;

struct Scope {
  const Scope* outer = nullptr;
  Columns columns;
  std::map<std::string, Columns> named;  // by WITH
};

Origins allOrigins(const Columns& columns) {
  Origins all;
  for (const Traced& column : columns) all.insert(column.origins.begin(), column.origins.end());
  return all;
}

void rename(Columns& columns, const Json& names) {
  for (size_t i = 0; i < std::min(columns.size(), names.items().size()); ++i)
    columns[i].name = names.items()[i].string();
}

Traced* findColumn(Columns& columns, std::string_view name) {
  const auto found =
      std::ranges::find_if(columns, [&](const Traced& column) { return equalsIgnoringCase(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

class Tracer {
 public:
  Tracer(const std::vector<Table>& tables, const Namespace& names) : tables_(tables), names_(names) {}

  Columns query(const Json& node, const Scope* outer) const {
    Scope scope{outer};
    for (const Json& entry : node["cte_map"]["map"].items()) {
      Columns columns = query(entry["value"]["query"]["node"], &scope);
      rename(columns, entry["value"]["aliases"]);
      scope.named[lowerCase(entry["key"].string())] = std::move(columns);
    }
    if (!node["child"].isNull()) return query(node["child"], &scope);
    if (node["type"].string() != "SELECT_NODE") return setOperation(node, scope);

    scope.columns = source(node["from_table"], scope);
    Columns selected;
    for (const Json& item : node["select_list"].items()) {
      if (item["class"].string() == "STAR") {
        expandStar(item, scope, selected);
        continue;
      }
      const bool isColumn = item["alias"].string().empty() && item["class"].string() == "COLUMN_REF";
      selected.push_back(
          {"", (isColumn ? item["column_names"].items().back() : item["alias"]).string(), origins(item, scope)});
      scope.columns.push_back({"", selected.back().name, selected.back().origins, true});  // later items may use it
    }
    return selected;
  }

 private:
  Columns setOperation(const Json& node, Scope& scope) const {
    Columns left = query(node["left"], &scope);
    rename(left, node["aliases"]);
    scope.named[lowerCase(node["cte_name"].string())] = left;
    const std::string& kind = node["setop_type"].string();
    Columns right = kind == "EXCEPT" ? Columns() : query(node["right"], &scope);
    for (size_t i = 0; i < right.size(); ++i) {
      Traced* twin = kind == "UNION_BY_NAME" ? findColumn(left, right[i].name) : i < left.size() ? &left[i] : nullptr;
      twin ? twin->origins.merge(right[i].origins) : left.push_back(right[i]);
    }
    return left;
  }

  Columns source(const Json& node, const Scope& scope) const {
    const std::string& type = node["type"].string();
    if (type == "JOIN") return join(node, scope);
    Columns columns;
    if (type == "BASE_TABLE") {
      columns = table(node, scope);
    } else if (type == "SUBQUERY") {
      columns = query(node["subquery"]["node"], &scope);
    } else if (type == "PIVOT") {
      columns = {{"", "*", allOrigins(source(node["source"], scope))}};
    } else if (type != "EMPTY") {
      columns = {{"", "*", origins(node["function"], scope)}};
    }
    rename(columns, node["column_name_alias"]);
    for (Traced& column : columns)
      column.relation = node[node["alias"].string().empty() ? "table_name" : "alias"].string();
    return columns;
  }

  Columns table(const Json& node, const Scope& scope) const {
    const std::string& schema = node["schema_name"].string();
    const std::string name = lowerCase((schema.empty() ? "" : schema + ".") + node["table_name"].string());
    for (const Scope* level = &scope; level; level = level->outer) {
      if (const auto named = level->named.find(name); named != level->named.end()) return named->second;
    }
    const auto found = std::ranges::find(tables_, names_.tableNamed(name), &Table::name);
    if (found == tables_.end()) return {{"", "*"}};
    Columns columns;
    for (const TableField& field : allFields(*found)) columns.push_back({"", field.name, {{found->name, field.name}}});
    return columns;
  }

  Columns join(const Json& node, const Scope& scope) const {
    Scope left{&scope, source(node["left"], scope)};
    if (node["join_type"].string() == "SEMI" || node["join_type"].string() == "ANTI") return left.columns;
    Columns right = source(node["right"], left);
    for (Traced& column : right) {
      const auto isIt = [&](const Json& name) { return equalsIgnoringCase(name.string(), column.name); };
      if (node["ref_type"].string() != "NATURAL" && std::ranges::none_of(node["using_columns"].items(), isIt)) continue;
      if (Traced* twin = findColumn(left.columns, column.name)) {
        twin->origins.insert(column.origins.begin(), column.origins.end());
        column.merged = true;
      }
    }
    left.columns.insert(left.columns.end(), right.begin(), right.end());
    return left.columns;
  }

  void expandStar(const Json& star, const Scope& scope, Columns& selected) const {
    const std::string& relation = star["relation_name"].string();
    for (Traced column : scope.columns) {
      const auto isIt = [&](const Json& name) { return equalsIgnoringCase(name.string(), column.name); };
      if (relation.empty() ? column.merged : !equalsIgnoringCase(relation, column.relation)) continue;
      if (std::ranges::any_of(star["exclude_list"].items(), isIt)) continue;
      for (const Json& replacement : star["replace_list"].items()) {
        if (isIt(replacement["key"])) column.origins = origins(replacement["value"], scope);
      }
      selected.push_back({"", column.name, column.origins});
    }
  }

  // `names` may start with a database and a table, and end in the members of a struct.
  static Origins resolve(const Json::Array& names, const Scope& scope) {
    for (const Scope* level = &scope; level; level = level->outer) {
      for (size_t at = std::min<size_t>(names.size(), 3); at-- > 0;) {
        for (const Traced& column : level->columns) {
          const bool qualifies = at == 0 || equalsIgnoringCase(names[at - 1].string(), column.relation);
          if (qualifies && equalsIgnoringCase(names[at].string(), column.name)) return column.origins;
        }
      }
    }
    Columns unknown;
    std::ranges::copy_if(scope.columns, std::back_inserter(unknown), [&](const Traced& column) {
      return column.name == "*" || equalsIgnoringCase(names[0].string(), column.relation);
    });
    return allOrigins(unknown);
  }

  Origins origins(const Json& expression, const Scope& scope) const {
    if (expression.isNull()) return {};
    const std::string& kind = expression["class"].string();
    if (kind == "COLUMN_REF") return resolve(expression["column_names"].items(), scope);
    Origins found;
    if (kind == "SUBQUERY") found = allOrigins(query(expression["subquery"]["node"], &scope));
    for (const char* key : {"child", "left", "right", "input", "lower", "upper", "expr", "else_expr", "filter",
                            "filter_expr", "default_expr"}) {
      found.merge(origins(expression[key], scope));
    }
    for (const Json& child : expression["children"].items()) found.merge(origins(child, scope));
    for (const Json& branch : expression["case_checks"].items()) {
      found.merge(origins(branch["when_expr"], scope));
      found.merge(origins(branch["then_expr"], scope));
    }
    return found;
  }

  const std::vector<Table>& tables_;
  const Namespace& names_;
};

}  // namespace

std::vector<ColumnLineage> traceColumns(TokenSpan query, const std::vector<std::string>& columns,
                                        const std::vector<Table>& tables, const Namespace& names,
                                        DatabaseSession& session, Context& context) {
  SqlBuilder parse(spanOf(query));
  parse << "SELECT json_serialize_sql(" << duck::quoteText(render(query)) << ", skip_null := true)";
  const Json tree = Json::parse(*collectRows(session, parse, context).rows.front().front());
  Columns traced;
  for (const Json& statement : tree["statements"].items())
    traced = Tracer(tables, names).query(statement["node"], nullptr);

  std::vector<ColumnLineage> lineage;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Origins origins = traced.size() == columns.size() ? traced[i].origins : allOrigins(traced);
    lineage.push_back({columns[i], {origins.begin(), origins.end()}});
  }
  return lineage;
}

}  // namespace drover::sql
