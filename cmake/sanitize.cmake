# The build under AddressSanitizer and UBSan, for clang.
if(UNDULA_SANITIZE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all")
    add_compile_definitions(UNDULA_SANITIZE _GLIBCXX_ASSERTIONS)
endif()
