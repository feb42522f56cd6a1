#include "engine/sql/statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/sql/references.h"
#include "engine/sql/table_clauses.h"

namespace drover::sql {
namespace {

Tokens owned(TokenSpan tokens) { return {tokens.begin(), tokens.end()}; }

Mention mentionOf(const Token& token) { return {token.value(), token.span}; }

void refuseDownloads(TokenSpan statement) {
  const auto refuse = [&](std::string_view what) {
    throw Error(Fault::Definition, fmt::format("{} is not supported", what), spanOf(statement),
                "SQL never downloads DuckDB's extensions, and this could");
  };
  TokenReader reader(statement);
  if (reader.accept("INSTALL")) refuse("INSTALL");
  if (reader.accept("FORCE INSTALL")) refuse("FORCE INSTALL");
  if (reader.accept("IMPORT DATABASE")) refuse("IMPORT DATABASE");  // it runs the statements of a file
  const size_t update = findOuter(statement, "update");
  if (isAt(statement, update + 1, "extensions") && findOuter(statement, "set", update) == statement.size()) {
    refuse("UPDATE EXTENSIONS");
  }
  if (!reader.sees("set reset pragma")) return;
  for (const Token& token : statement.first(findOuter(statement, "= to"))) {
    const std::string name = lowerCase(token.value());
    if (name == "autoinstall_known_extensions" || name == "autoload_known_extensions") refuse("changing " + name);
    if (name == "import_database") refuse(name);
  }
}

class Parser {
 public:
  Parser(Namespace& names, std::vector<Statement>& statements) : names_(names), statements_(statements) {}

  void parse(TokenSpan tokens) {
    refuseDownloads(tokens);
    whole_ = tokens;
    TokenReader reader(tokens);
    if (reader.accept("EXPLAIN")) return explain(reader);
    if (reader.accept("CREATE")) return create(reader);
    if (reader.accept("DROP")) return drop(reader);
    if (reader.accept("LOAD DATA")) return loadData(reader);
    if (reader.accept("SHOW")) return show(reader);
    if (reader.accept("DESCRIBE") || reader.accept("DESC")) return describe(reader);
    if (reader.accept("USE")) return use(reader);
    if (reader.sees("insert with from") && findOuter(tokens, "insert") < tokens.size()) return inserts();
    if (startsQuery(tokens)) return select();
    if (reader.sees("set reset")) return setting();
    if (reader.accept("MSCK") || reader.accept("ANALYZE TABLE")) return;  // partitions are always found
    if (reader.sees("update delete alter truncate merge")) return change(reader);
    if (reader.sees("add dfs source begin commit rollback")) {
      throw Error(Fault::Definition, fmt::format("{} is not supported", tokens[0].text), tokens[0].span);
    }
    add(Native{}, tokens);
  }

 private:
  void add(decltype(Statement::action) action, TokenSpan query = {}) {
    statements_.push_back({std::move(action), owned(query), names_, spanOf(whole_)});
  }

  static Mention writtenName(TokenReader& reader) {
    const TokenSpan rest = reader.rest();
    std::string name = reader.name("a table's name").value();
    while (reader.accept(".")) name += "." + reader.name("a table's name").value();
    return {name, spanOf(rest.first(rest.size() - reader.rest().size()))};
  }

  // Nothing for a name that is DuckDB's business.
  std::optional<Mention> ourTable(TokenReader& reader) const {
    const Mention written = writtenName(reader);
    const auto name = names_.tableNamed(written.name);
    return name ? std::optional(Mention{*name, written.span}) : std::nullopt;
  }

  Mention requireOurTable(TokenReader& reader) const {
    const Span place = reader.place();
    if (auto table = ourTable(reader)) return *table;
    throw Error(Fault::Definition, "this must be a table of the project, named `table` or `db.table`", place);
  }

  void explain(TokenReader& reader) {
    const Explain action{reader.accept("ANALYZE")};
    reader.accept("EXTENDED");
    if (reader.atEnd() || reader.sees("explain")) reader.fail("a query");
    Namespace names = names_;
    std::vector<Statement> explained;
    Parser(names, explained).parse(reader.rest());
    for (const Statement& statement : explained) {
      if (!startsQuery(statement.query)) reader.fail("a statement with a query");
      add(action, statement.query);
    }
  }

  void create(TokenReader& reader) {
    const bool replaces = reader.accept("OR REPLACE");
    const bool temporary = reader.accept("TEMPORARY") || reader.accept("TEMP");
    if (reader.sees("database schema")) return;  // a package comes with its first table
    if (temporary && reader.sees("table view")) return createTemporary(reader);
    if (reader.sees("view materialized")) {
      throw Error(Fault::Definition, "CREATE VIEW is not supported", reader.place(),
                  "write a view's YAML file with `sql:`, or use CREATE TEMP VIEW");
    }
    if (!reader.accept("TABLE") && !reader.accept("EXTERNAL TABLE"))
      return add(Native{Native::Kind::Definition}, whole_);

    CreateTable create{.ifNotExists = reader.accept("IF NOT EXISTS")};
    TableDefinition& definition = create.definition;
    definition.name = requireOurTable(reader).name;
    definition.replaces = replaces;
    if (reader.accept("LIKE")) create.like = requireOurTable(reader);
    if (reader.sees("(")) definition.layout.fields = readColumns(reader.bracketed("the columns"));
    readTableClauses(reader, definition);
    if (!create.like && reader.accept("AS")) {
      if (!startsQuery(reader.rest())) reader.fail("a query");
      return add(std::move(create), reader.rest());
    }
    reader.expectEnd();
    if (!create.like && definition.layout.fields.empty()) reader.fail("columns in brackets, or AS and a query");
    add(std::move(create));
  }

  void createTemporary(TokenReader& reader) {
    const bool isTable = reader.next("TABLE or VIEW").is("table");
    reader.accept("IF NOT EXISTS");
    const Mention name = writtenName(reader);
    reader.until("as");
    if (isTable && reader.accept("AS")) {
      add(Native{Native::Kind::TemporaryTable, owned(whole_.first(whole_.size() - reader.rest().size()))},
          reader.rest());
    } else {
      add(Native{Native::Kind::Definition}, whole_);
    }
    names_.temporaries.insert(lowerCase(name.name));
  }

  void drop(TokenReader& reader) {
    if (reader.sees("database schema")) {
      throw Error(Fault::Definition, "DROP DATABASE is not supported", reader.place(), "drop its tables");
    }
    if (!reader.accept("TABLE") && !reader.accept("VIEW")) return add(Native{Native::Kind::Definition}, whole_);
    const bool ifExists = reader.accept("IF EXISTS");
    const Mention written = writtenName(reader);
    const auto name = names_.tableNamed(written.name);
    if (!name) {
      names_.temporaries.erase(lowerCase(written.name));
      return add(Native{Native::Kind::Definition}, whole_);
    }
    reader.accept("PURGE");
    reader.expectEnd();
    add(DropTable{{*name, written.span}, ifExists});
  }

  void loadData(TokenReader& reader) {
    reader.accept("LOCAL");
    reader.expect("INPATH");
    LoadData load{mentionOf(reader.string("a path"))};
    if (reader.accept("OVERWRITE")) load.mode = WriteMode::Overwrite;
    reader.expect("INTO TABLE");
    load.table = requireOurTable(reader);
    load.partition = readPartitionSpec(reader);
    reader.expectEnd();
    add(std::move(load));
  }

  void show(TokenReader& reader) {
    if (reader.accept("TABLES")) {
      ShowTables show;
      if (reader.accept("IN") || reader.accept("FROM")) show.database = lowerCase(reader.name("a database").value());
      if (reader.accept("LIKE") || !reader.atEnd()) show.pattern = lowerCase(reader.string("a pattern").value());
      add(std::move(show));
    } else if (reader.accept("DATABASES") || reader.accept("SCHEMAS")) {
      add(ShowDatabases{});
    } else if (reader.accept("PARTITIONS")) {
      add(ShowPartitions{requireOurTable(reader)});
    } else if (reader.accept("COLUMNS IN") || reader.accept("COLUMNS FROM")) {
      add(Describe{requireOurTable(reader)}, whole_);
    } else {
      reader.fail("TABLES, DATABASES, PARTITIONS or COLUMNS IN");
    }
    reader.expectEnd();
  }

  void describe(TokenReader& reader) {
    if (reader.rest().size() > 1 && reader.sees("extended formatted table")) reader.next("a table");
    SqlBuilder native(whole_[0].span);
    native << "DESCRIBE" << reader.rest();
    const bool isName = !reader.seesKind(Token::Kind::String) && !startsQuery(reader.rest());
    const auto table = isName ? ourTable(reader) : std::nullopt;
    table&& reader.atEnd() ? add(Describe{*table}, native) : add(Select{}, native);
  }

  void use(TokenReader& reader) {
    names_.database = lowerCase(reader.name("a database").value());
    reader.expectEnd();
  }

  void select() {
    const size_t into = findOuter(whole_, "into");
    if (!isAt(whole_, into + 1, "path") || !isAt(whole_, into + 2, "=")) return add(Select{}, whole_);
    TokenReader reader(whole_.subspan(into + 3));
    WriteFolder write{mentionOf(reader.string("a path"))};
    reader.expectEnd();
    add(std::move(write), whole_.first(into));
  }

  // Hive lets WITH or FROM come first, and several INSERTs share them.
  void inserts() {
    const size_t first = findOuter(whole_, "insert");
    for (const TokenSpan insert : splitOuter(whole_.subspan(first), "insert")) {
      TokenReader reader(insert);
      auto action = insertTarget(reader);
      if (!action) return add(Native{}, whole_);
      if (!startsQuery(reader.rest())) reader.fail("a query or VALUES");
      add(std::move(*action), SqlBuilder(whole_[0].span) << whole_.first(first) << reader.rest());
    }
    if (first + 1 == whole_.size()) TokenReader(whole_.subspan(first)).fail("INTO or OVERWRITE after INSERT");
  }

  std::optional<decltype(Statement::action)> insertTarget(TokenReader& reader) const {
    if (reader.accept("OVERWRITE DIRECTORY") || reader.accept("OVERWRITE LOCAL DIRECTORY")) {
      const Mention folder = mentionOf(reader.string("a path"));
      TableDefinition clauses;
      readTableClauses(reader, clauses);
      return WriteFolder{folder, clauses.layout.format.value_or(TableFormat{TableFormat::Kind::Hive})};
    }
    Insert insert;
    if (reader.accept("OVERWRITE")) {
      insert.mode = WriteMode::Overwrite;
    } else if (!reader.accept("INTO")) {
      reader.fail("INTO or OVERWRITE");
    }
    reader.accept("TABLE");
    const auto table = ourTable(reader);
    if (!table) return std::nullopt;
    insert.table = *table;
    insert.partition = readPartitionSpec(reader);
    insert.byName = reader.accept("BY NAME");
    if (insert.byName) return insert;
    reader.accept("BY POSITION");
    if (reader.sees("(") && !startsQuery(reader.rest())) {
      for (const TokenSpan column : splitOuter(reader.bracketed("the columns"), ",")) {
        TokenReader name(column);
        insert.columns.push_back(mentionOf(name.name("a column")));
        name.expectEnd();
      }
    }
    return insert;
  }

  // Hive's settings have dots in their names. They tune a cluster, and change no result.
  void setting() {
    if (isAt(whole_, 2, ":")) {
      throw Error(Fault::Definition, "Hive's variables are not supported", whole_[1].span, "declare it under `vars`");
    }
    if (!isAt(whole_, 2, ".")) add(Native{Native::Kind::Setting}, whole_);
  }

  void change(TokenReader& reader) {
    const Token& verb = reader.next("a statement");
    while (reader.sees("from table into view")) reader.next("a table");
    if (!ourTable(reader)) return add(Native{}, whole_);
    throw Error(Fault::Definition, fmt::format("{} is not supported on a project's tables", verb.text), verb.span,
                verb.is("alter") ? "edit the table's YAML file under views/"
                                 : "INSERT OVERWRITE TABLE t SELECT .. FROM t replaces its rows");
  }

  Namespace& names_;
  std::vector<Statement>& statements_;
  TokenSpan whole_;
};

}  // namespace

std::optional<std::string> Namespace::tableNamed(std::string_view written) const {
  const std::string name = lowerCase(written);
  if (temporaries.contains(name) || std::ranges::count(name, '.') > 1) return std::nullopt;
  return name.contains('.') ? name : database + "." + name;
}

std::vector<Statement> parseStatements(TokenSpan script, Namespace& names) {
  requireBalancedBrackets(script);
  std::vector<Statement> statements;
  for (const TokenSpan tokens : splitOuter(script, ";")) Parser(names, statements).parse(tokens);
  return statements;
}

}  // namespace drover::sql
