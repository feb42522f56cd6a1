drover_library(views schema system yaml-cpp::yaml-cpp)
