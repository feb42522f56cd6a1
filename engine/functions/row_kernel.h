// Kernels that are written for one row. The loop over a batch is compiled around each, so a row costs no call.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/functions/function.h"

namespace drover {

// The arguments of one call, and the memory for its result.
class Row {
 public:
  Row(std::span<const Column> columns, const Binding& binding, Context& context, Arena& arena)
      : context(context), arena(arena), out(arena), columns_(columns), binding_(binding) {}

  size_t size() const { return columns_.size(); }
  bool isNull(size_t i) const { return columns_[i].nulls[index_]; }
  Value value(size_t i) const { return columns_[i].value(index_); }
  const std::vector<Value>& values();  // all of them, with the fields of a spread tuple in its place

  // Each of these is for a parameter of that type.
  template <class Number>
  Number get(size_t i) const {
    return columns_[i].as<Number>()[index_];
  }
  int32_t integer(size_t i) const { return get<int32_t>(i); }
  double real(size_t i) const { return get<double>(i); }
  std::string_view text(size_t i) const { return columns_[i].texts()[index_]; }
  Members members(size_t i) const { return Members(text(i)); }  // a null has none
  DateTime time(size_t i) const { return DateTime::decode(text(i)); }

  const Zone& zone() const { return context.settings.zone; }

  Context& context;
  Arena& arena;
  ValueWriter out;  // empty when a row starts

 private:
  friend class RowFunction;

  // A plain result must be what a column of the declared type holds. A Value may be of any kind.
  template <class T>
  void store(const Column& column, const T& result) {
    column.as<T>()[index_] = result;
  }
  template <class T>
  void store(const Column& column, const std::optional<T>& result) {
    column.nulls[index_] = !result;
    if (result) store(column, *result);
  }
  void store(const Column& column, const std::string& result) { store(column, arena.copy(result)); }
  void store(const Column& column, const DateTime& result) { store(column, result.encode(arena)); }
  void store(const Column& column, Value result);

  std::span<const Column> columns_;
  const Binding& binding_;
  size_t index_ = 0;
  std::vector<Value> values_;
};

// Holds a callable that takes a Row. Each thread gets a copy of its own, so the callable may keep caches.
class RowFunction {
 public:
  RowFunction() = default;
  template <std::invocable<Row&> Body>
  RowFunction(Body body) : loop_(new LoopOver<Body>(std::move(body))) {}
  RowFunction(const RowFunction& other) : loop_(other.loop_ ? other.loop_->copy() : nullptr) {}
  RowFunction(RowFunction&&) = default;

  // The result is null, without a call, where one of the `strict` arguments is.
  KernelFactory kernel(const Binding& binding, std::vector<size_t> strict) const;

 private:
  struct Loop {
    virtual ~Loop() = default;
    virtual Loop* copy() const = 0;
    virtual void run(Row& row, Column result, size_t rows) = 0;
  };

  template <class Body>
  struct LoopOver final : Loop {
    explicit LoopOver(Body body) : body(std::move(body)) {}
    Loop* copy() const override { return new LoopOver(body); }
    void run(Row& row, Column result, size_t rows) override {
      for (size_t index = 0; index < rows; ++index) {
        if (result.nulls[index]) continue;
        row.index_ = index;
        row.store(result, body(row));
      }
    }
    Body body;
  };

  std::unique_ptr<Loop> loop_;
};

}  // namespace drover
