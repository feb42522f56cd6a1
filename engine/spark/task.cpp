#include "engine/spark/task.h"

#include <algorithm>
#include <unordered_map>

#include "diagnostics/located.h"
#include "engine/plan/walk.h"
#include "engine/spark/packing.h"

namespace drover::spark {
namespace {

// Packs or unpacks, so that one list of a structure's members serves for both.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : in_(bytes) {}

  bool reads() const { return in_.has_value(); }
  std::string bytes() { return std::move(out_.bytes); }
  void operator()(auto&... values) { in_ ? (*in_)(values...) : out_(values...); }

 private:
  Packer out_;
  std::optional<Unpacker> in_;
};

template <class Variant, size_t kIndex = 0>
Variant alternative(size_t index) {
  if constexpr (kIndex + 1 < std::variant_size_v<Variant>) {
    if (index > kIndex) return alternative<Variant, kIndex + 1>(index);
  }
  return Variant(std::in_place_index<kIndex>);
}

// Each of its functions writes its argument or reads into it, as the archive does.
class PlanCodec {
 public:
  explicit PlanCodec(Archive& io, std::vector<Span>& spans) : io_(io), spans_(spans) {}

  // Needed for reading only.
  UserFunctions* functions = nullptr;
  const Settings* settings = nullptr;
  ProgramMaker makeProgram;

  void task(Task& task) {
    io_(task.feed, task.table, task.expectedRows);
    resize(task.steps);
    for (size_t i = 0; i < task.steps.size(); ++i) node(task.steps[i], i == 0 ? nullptr : task.steps[i - 1]);
    variant(task.ending, Overloaded{
                             [&](ending::Part& it) { io_(it.call, it.request, it.output, it.fields, it.table); },
                             [&](ending::Lines& it) { io_(it.call, it.row); },
                             []<class Other>(Other&) { static_assert(std::is_empty_v<Other>); },
                         });
  }

 private:
  template <class Items>
  void resize(Items& items) {
    size_t size = items.size();
    io_(size);
    items.resize(size);
  }

  template <class Variant, class Cases>
  void variant(Variant& value, Cases cases) {
    size_t index = value.index();
    io_(index);
    if (io_.reads()) value = alternative<Variant>(index);
    std::visit(cases, value);
  }

  // What is shared travels once. Says whether the contents follow; if not, the pointer has been dealt with.
  template <class T>
  bool isNew(std::shared_ptr<const T>& pointer) {
    const auto known = numbers_.find(pointer.get());
    size_t number = known == numbers_.end() ? 0 : known->second;
    io_(number);
    if (number != 0) pointer = std::static_pointer_cast<const T>(shared_[number - 1]);
    return number == 0;
  }

  void remember(const std::shared_ptr<const void>& pointer) {
    shared_.push_back(pointer);
    numbers_[pointer.get()] = shared_.size();
  }

  void span(Span& span) {
    bool isSomewhere = static_cast<bool>(span);
    io_(isSomewhere);
    if (!isSomewhere) return;
    io_(span.offset, span.length);
    if (isNew(span.source)) {
      SourceText source = io_.reads() ? SourceText() : *span.source;
      io_(source.name, source.text, source.firstLine, source.indent);
      if (io_.reads()) span.source = std::make_shared<const SourceText>(std::move(source));
      remember(span.source);
    }
    spans_.push_back(span);
  }

  void node(NodePtr& pointer, const NodePtr& input) {
    Node node = io_.reads() ? Node() : *pointer;
    io_(node.alias);
    span(node.span);
    variant(node.step,
            Overloaded{
                [&](step::Load& it) { io_(it.call, it.location, it.request.columns, it.request.partitions); },
                [&](step::Filter& it) { expression(it.condition); },
                [&](step::Project& it) { expressions(it.values); },
                [&](step::Flatten& it) { expression(it.bag); },
                [&](step::Limit& it) { expression(it.count); },
                [&](step::Rank& it) {
                  expressions(it.ties);
                  io_(it.dense);
                },
                [&](step::Group& it) {
                  it.keys.resize(1);
                  expressions(it.keys[0]);
                  resize(it.measures);
                  for (Measure& measure : it.measures) {
                    io_(measure.op);
                    expression(measure.value);
                  }
                },
                [&](step::Stream& it) {
                  std::string definition = io_.reads() ? "" : it.program->definition();
                  io_(definition, it.columns);
                  if (io_.reads()) it.program = makeProgram(definition);
                },
                [](auto&) { throw Error(Fault::Internal, "this step cannot be part of a task"); },
            });
    if (io_.reads())
      pointer =
          makeNode(std::move(node.step), input ? std::vector{input} : std::vector<NodePtr>(), node.alias, node.span);
  }

  void expressions(std::vector<ExprPtr>& all) {
    resize(all);
    for (ExprPtr& each : all) expression(each);
  }

  void expression(ExprPtr& pointer) {
    if (!isNew(pointer)) return;
    Expr expr = io_.reads() ? Expr() : *pointer;
    io_(expr.type);
    span(expr.span);
    expressions(expr.arguments);
    locatedAt(expr.span, [&] { operation(expr.operation); });
    if (io_.reads()) pointer = makeExpr(std::move(expr.operation), expr.type, std::move(expr.arguments), expr.span);
    remember(pointer);
  }

  void operation(Operation& operation) {
    variant(operation, Overloaded{
                           [&](op::ColumnAt& it) { io_(it.index); },
                           [&](op::Literal& it) { io_(it.value); },
                           [&](op::Scalar&) { throw Error(Fault::Internal, "a scalar cannot be part of a task"); },
                           [&](op::Compute& it) { io_(it.operation); },
                           [&](op::Compare& it) { io_(it.comparison); },
                           [&](op::Call& it) { binding(it.binding); },
                           [&](op::Fail& it) { io_(it.message); },
                           [&](op::MakeTuple& it) {
                             std::string flags(it.spread.begin(), it.spread.end());
                             io_(flags);
                             it.spread.assign(flags.begin(), flags.end());
                           },
                           [&](op::FieldAt& it) { io_(it.index); },
                           [&](op::FieldsFrom& it) { io_(it.index); },
                           [&](op::LookUp& it) { io_(it.key); },
                           [&](op::Each& it) {
                             expression(it.body);
                             io_(it.keepsNull);
                           },
                           [&](op::Where& it) { expression(it.condition); },
                           [&](op::Order& it) {
                             resize(it.keys);
                             for (SortKey& key : it.keys) {
                               expression(key.value);
                               io_(key.descending);
                             }
                           },
                           []<class Other>(Other&) { static_assert(std::is_empty_v<Other>); },
                       });
  }

  void binding(std::shared_ptr<const Binding>& pointer) {
    Binding call = io_.reads() ? Binding() : *pointer;
    io_(call.name, call.constructorArguments, call.arguments);
    if (io_.reads())
      pointer = bindFunction(functions->find(call.name), {call.constructorArguments, call.arguments, *settings});
  }

  Archive& io_;
  std::vector<Span>& spans_;
  std::vector<std::shared_ptr<const void>> shared_;
  std::unordered_map<const void*, size_t> numbers_;
};

}  // namespace

std::string encodeTask(std::string_view name, const Task& task, const Settings& settings,
                       const std::vector<Registration>& registrations, std::vector<Span>& spans) {
  Archive io;
  Task copy = task;
  PlanCodec(io, spans).task(copy);
  return pack(name, settings, registrations, io.bytes());
}

Task decodeTask(std::string_view bytes, const ProgramMaker& makeProgram, Context& context) {
  std::string_view name, plan;
  std::vector<Registration> registrations;
  Unpacker unpacker(bytes);
  unpacker(name, context.settings, registrations, plan);
  UserFunctions functions(context);
  for (const auto& registration : registrations) functions.add(registration);

  Archive io(plan);
  std::vector<Span> spans;
  PlanCodec codec(io, spans);
  codec.functions = &functions;
  codec.settings = &context.settings;
  codec.makeProgram = makeProgram;
  Task task;
  codec.task(task);
  return task;
}

}  // namespace drover::spark
