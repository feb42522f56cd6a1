drover_library(import tables)

# glibc has iconv, but where GNU's own library is installed, its header is found first.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(import PRIVATE ${ICONV_LIBRARY})
endif()
