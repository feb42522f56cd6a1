#include "views/template.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "views/view.h"

namespace drover {
namespace {

using PieceKind = Piece::Kind;

constexpr int64_t kLongestShift = 500'000;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trimmed(text.substr(prefix.size()));
  return true;
}

int64_t takeShift(std::string_view& text) {
  const int sign = consume(text, "-") ? -1 : consume(text, "+") ? 1 : 0;
  if (sign == 0) return 0;
  int64_t amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (error != std::errc() || amount < 0 || amount > kLongestShift) {
    throw Error(Fault::Definition, fmt::format("expected a number up to {} after + or -", kLongestShift));
  }
  text = trimmed(text.substr(end - text.data()));
  return sign * amount;
}

ParameterType nextShorter(ParameterType type) {
  return type == ParameterType::Month ? ParameterType::Date : ParameterType::Hour;
}

Piece parameterPiece(size_t index, const Parameter& parameter, std::string_view rest) {
  Piece piece{.kind = PieceKind::Parameter, .parameter = index, .type = parameter.type};
  piece.shift = takeShift(rest);
  if (consume(rest, ".first")) piece.edge = Piece::Edge::First;
  if (consume(rest, ".last")) piece.edge = Piece::Edge::Last;
  piece.edgeShift = takeShift(rest);
  if (rest.starts_with(':')) piece.text = std::exchange(rest, {}).substr(1);
  if (!rest.empty()) {
    throw Error(Fault::Definition, fmt::format("unexpected '{}' after the parameter '{}'", rest, parameter.name), {},
                "a parameter takes a shift, .first or .last, and a format: ${day-1:%Y/%m/%d}");
  }
  const bool needsPeriod = piece.edge != Piece::Edge::None || !piece.text.empty();
  if ((needsPeriod && !isPeriod(piece.type)) || (piece.shift != 0 && piece.type == ParameterType::String)) {
    throw Error(Fault::Definition, fmt::format("'{}' has the type {}, which cannot be shifted or formatted like this",
                                               parameter.name, nameOf(piece.type)));
  }
  if (piece.edge == Piece::Edge::None) piece.shift += std::exchange(piece.edgeShift, 0);
  return piece;
}

std::vector<std::string> pathNames(const View& view) {
  std::vector<std::string> names{"this"};
  for (const auto& dependency : view.dependencies) names.push_back(dependency.name);
  for (const auto& output : view.outputs) names.push_back(output.name);
  return names;
}

[[noreturn]] void unknownName(std::string_view name, const View& view, const Vars& vars) {
  std::vector<std::string> known{"run.id", "run.time"};
  for (const auto& level : view.levels) known.push_back(level.field.name);
  for (const auto& [var, value] : vars) known.push_back(var);
  for (const auto& path : pathNames(view)) known.push_back(path + ".fullPath");
  std::string hint = didYouMean(name, known);
  if (std::ranges::contains(pathNames(view), name)) hint = fmt::format("did you mean '{}.fullPath'?", name);
  if (hint.empty()) hint = "declare it under `parameters` or `dependsOn`, or under `vars` in drover.yaml";
  throw Error(Fault::Definition, fmt::format("unknown name '{}' in ${{..}}", name), {}, hint);
}

void append(Template& to, Piece piece) {
  if (piece.kind == PieceKind::Text && !to.pieces.empty() && to.pieces.back().kind == PieceKind::Text) {
    to.pieces.back().text += piece.text;
  } else if (piece.kind != PieceKind::Text || !piece.text.empty()) {
    to.pieces.push_back(std::move(piece));
  }
}

// A var's value is text, but for the secrets in it.
Template varTemplate(std::string_view value) {
  constexpr std::string_view kSecret = "secret.";
  Template result;
  const char* done = value.data();
  for (const auto reference : referencesIn(value)) {
    if (!reference.starts_with(kSecret)) continue;
    append(result, {.text = std::string(done, reference.data() - 2)});
    append(result, {PieceKind::Secret, std::string(reference.substr(kSecret.size()))});
    done = reference.data() + reference.size() + 1;
  }
  append(result, {.text = std::string(done, value.data() + value.size())});
  return result;
}

}  // namespace

OrdinalRange Piece::periods(const Values& values, ParameterType as, const Calendar& calendar) const {
  const Ordinal value = *parseOrdinal(type, values[parameter]) + shift;
  if (edge == Edge::None) return calendar.convert(type, value, as);
  const OrdinalRange inside = calendar.convert(type, value, as);
  const Ordinal end = (edge == Edge::First ? inside.first : inside.last) + edgeShift;
  return {end, end};
}

std::string Piece::render(const Values& values, const Calendar& calendar) const {
  if (shift == 0 && edge == Edge::None && text.empty()) return values[parameter];
  const ParameterType as = edge == Edge::None ? type : nextShorter(type);
  const Ordinal value = periods(values, as, calendar).first;
  return text.empty() ? ordinalText(as, value) : formatPeriod(as, value, text);
}

Template Template::parseReference(std::string_view inBraces, const View& view, const Vars& vars) {
  std::string_view rest = trimmed(inBraces);
  const auto word = rest.substr(0, std::ranges::find_if_not(rest, isWordCharacter) - rest.begin());
  if (rest.ends_with(".fullPath")) {
    const std::string name(rest.substr(0, rest.rfind('.')));
    if (std::ranges::contains(pathNames(view), name)) return {{{PieceKind::Path, name}}};
  }
  if (rest == "run.id") return {{{PieceKind::RunId}}};
  if (rest == "run.time") return {{{PieceKind::RunTime}}};
  if (consume(rest, "env.")) return {{{PieceKind::Text, environmentValue(std::string(rest))}}};
  if (consume(rest, "secret.")) return {{{PieceKind::Secret, std::string(rest)}}};

  const auto parameter = std::ranges::find(view.parameters, word, &Parameter::name);
  if (parameter != view.parameters.end()) {
    return {{parameterPiece(parameter - view.parameters.begin(), *parameter, trimmed(rest.substr(word.size())))}};
  }
  for (const auto& level : view.levels) {
    if (level.field.name == rest && !level.value.pieces.empty()) return level.value;
  }
  if (const auto var = vars.find(rest); var != vars.end()) return varTemplate(var->second);
  unknownName(rest, view, vars);
}

Template Template::parse(std::string_view text, const View& view, const Vars& vars) {
  Template result;
  const char* done = text.data();
  for (const auto reference : referencesIn(text)) {
    append(result, {.text = std::string(done, reference.data() - 2)});
    for (auto& piece : parseReference(reference, view, vars).pieces) append(result, std::move(piece));
    done = reference.data() + reference.size() + 1;
  }
  const std::string_view rest(done, text.data() + text.size());
  if (rest.contains("${")) throw Error(Fault::Definition, "this ${ is never closed");
  append(result, {.text = std::string(rest)});
  return result;
}

bool Template::has(PieceKind kind) const { return std::ranges::contains(pieces, kind, &Piece::kind); }

bool Template::isPlain() const {
  return std::ranges::all_of(pieces, [](const Piece& piece) { return piece.kind <= PieceKind::Parameter; });
}

std::string Template::render(const std::function<std::string(const Piece&)>& valueOf) const {
  std::string out;
  for (const auto& piece : pieces) out += piece.kind == PieceKind::Text ? piece.text : valueOf(piece);
  return out;
}

std::string Template::render(const Values& values, const Calendar& calendar) const {
  return render([&](const Piece& piece) { return piece.render(values, calendar); });
}

std::vector<std::string_view> referencesIn(std::string_view text) {
  std::vector<std::string_view> references;
  for (size_t open = text.find("${"); open != text.npos;) {
    const size_t end = text.find_first_of("}{\n", open + 2);
    if (end == text.npos) break;
    if (text[end] == '}') references.push_back(text.substr(open + 2, end - open - 2));
    open = text.find("${", end - 1);
  }
  return references;
}

std::string environmentValue(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (!value) throw Error(Fault::Definition, fmt::format("the environment variable {} is not set", name));
  return value;
}

}  // namespace drover
