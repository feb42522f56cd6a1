#include "transformations/transformer.h"

namespace drover {

Transformer& Transformers::of(Transformation::Kind kind) {
  auto& made = made_[kind];
  if (made) return *made;
  switch (kind) {
    case Transformation::Kind::Pig: made = makePigTransformer(); break;
    case Transformation::Kind::Sql: made = makeSqlTransformer(); break;
    case Transformation::Kind::Shell: made = makeShellTransformer(); break;
    case Transformation::Kind::Copy: made = makeCopyTransformer(); break;
  }
  return *made;
}

}  // namespace drover
