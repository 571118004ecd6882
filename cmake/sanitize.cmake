# The build under AddressSanitizer and UBSan, for clang.
if(UNDULA_SANITIZE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all")
    add_compile_definitions(UNDULA_SANITIZE _GLIBCXX_ASSERTIONS)
    unset(CMAKE_CXX_COMPILER_LAUNCHER)  # ccache passes over files with precompiled headers
endif()

# The standard library takes half of that build's time, unless it is read only once.
function(undula_precompile target)
    if(UNDULA_SANITIZE)
        target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp ${ARGN})
    endif()
endfunction()
