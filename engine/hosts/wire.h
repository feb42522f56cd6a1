// What drover and the hosts of users' functions say to each other.
//
// A message is its length in four bytes, then tagged values (see value.h), of which the first is a verb. Each request
// gets the answer `done ..` or `failed summary details`. Before that, the host may ask questions in the same form.
//
//   find file                 -> the names of the Python file's functions
//   find class..              -> the first of these Java classes that exists, or null
//   bind site                 -> the result's fields, the fields to cast the arguments to or null, (needed file..)
//   open site                 -> a number for this instance
//   call number rows column.. -> a column
//   close number              -> needed file..
//
// A needed file may end in #name, and the function then finds it under that name in its working folder. The questions:
//
//   schema text               -> fields
//   locate location           -> (the local paths that match..)
//
// A site is `file name (constructor argument..) fields [property#value..] zone`. Where the number of arguments is not
// known, its fields are null, and a call has one column with each row's arguments as a tuple.
//
// Fields are a tuple of `(name, kind, fields or null)`. A column is `kind nulls data`: a byte for each row, and an
// array of numbers or of texts that end in NUL; or, with the kind Any, no nulls and one tagged value for each row.
// Python also gets columns as pickle.h says. It may answer with a column of tuples, whose data is their width and after
// which a column follows for each field, or of bags, whose data is an int for each size and after which their tuples
// do.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/values/column.h"

namespace drover::hosts {

class Message : public ValueWriter {
 public:
  Message(std::string_view verb, Arena& arena) : ValueWriter(arena) { putText(verb); }

  void putText(std::string_view text) { put(Kind::CharArray, text); }
  void putNumber(size_t number) { put(Value(static_cast<int32_t>(number))); }
  void putTexts(std::span<const std::string> texts);  // as a tuple
  void putProperties(const Properties& properties);
  void putFields(const std::vector<Field>& fields);
  void putColumn(const Column& column, size_t rows);
};

std::vector<std::string> readTexts(Members texts);
std::vector<Field> readFields(Value fields);
Column readColumn(Members& message, size_t rows, Arena& arena);  // it may point into the message

}  // namespace drover::hosts
