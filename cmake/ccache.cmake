# With ccache, `pip install .` takes a minute after any other build. Paths are made relative for it, so that
# a copy of the source in another place finds the same objects.
find_program(UNDULA_CCACHE ccache)
if(UNDULA_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 ${UNDULA_CCACHE})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
