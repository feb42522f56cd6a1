// The formats that scripts can name. Each is a function from the call's arguments to how it reads or writes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/error.h"
#include "engine/storage/storage.h"

namespace drover {

struct FormatCall {
  std::string name;  // without its package
  std::vector<std::string> arguments;
  std::string location;  // of a loader
  Context& context;

  std::string argument(size_t index, std::string_view otherwise = {}) const;

  // Which of `choices` an argument is, in any letter case. Left out, it is the first.
  std::string_view choice(size_t index, std::initializer_list<std::string_view> choices) const;

  Error mistake(std::string_view message, std::string hint = {}) const;
  void requireSchema(const Type& row) const;

  // The files of the first location that has any. A script may yet have to store them.
  std::vector<Path> filesIfAny() const;
};

struct Reading {
  std::function<std::unique_ptr<Source>(std::vector<Path> files, const std::vector<ScanColumn>& columns)> scan;
  std::function<Type()> rowType = [] { return Type::openTuple(Kind::Bytes); };
  bool looksUpMapKeys = true;
};

struct Writing {
  std::function<std::unique_ptr<Sink>(const StoreRequest& request)> open;
  std::function<void(const Type& row)> check = [](const Type&) {};
  bool overwrites = false;
};

Reading readPigStorage(const FormatCall& call);
Writing writePigStorage(const FormatCall& call);
Reading readTextLines(const FormatCall& call);
Reading readJson(const FormatCall& call);
Writing writeJson(const FormatCall& call);
Reading readCsv(const FormatCall& call);
Writing writeCsv(const FormatCall& call);
Writing writeByKey(const FormatCall& call);
Reading readXml(const FormatCall& call);
Reading readByPattern(const FormatCall& call);
Reading readCommonLog(const FormatCall& call);
Reading readCombinedLog(const FormatCall& call);
Reading readFixedWidth(const FormatCall& call);
Writing writeFixedWidth(const FormatCall& call);
Reading readBinStorage(const FormatCall& call);
Writing writeBinStorage(const FormatCall& call);
Reading readOrc(const FormatCall& call);
Writing writeOrc(const FormatCall& call);
Reading readParquet(const FormatCall& call);
Writing writeParquet(const FormatCall& call);

}  // namespace drover
