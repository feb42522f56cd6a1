#include "diagnostics/error.h"

#include <gtest/gtest.h>

#include "diagnostics/suggest.h"

namespace drover {

TEST(Diagnostic, PointsAtTheSpanInCharacters) {
  const Span span{makeSource("a.pig", "x = 1;\né = nope;\n"), 12, 4};
  EXPECT_EQ(Error(Fault::Definition, "unknown", span, "try this").render(),
            "a.pig:2:5: error: unknown\n    2 | é = nope;\n      |     ^~~~\n  try this\n");
}

TEST(Suggest, NamesOnlyWhatIsNear) {
  EXPECT_EQ(didYouMean("dependson", {"fields", "dependsOn"}), "did you mean 'dependsOn'?");
  EXPECT_EQ(didYouMean("feilds", {"fields", "dependsOn"}), "did you mean 'fields'?");
  EXPECT_EQ(didYouMean("zebra", {"fields", "dependsOn"}), "");
}

}  // namespace drover
