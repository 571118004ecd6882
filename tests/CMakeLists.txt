find_package(GTest REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp */cases.cpp)
if(NOT UNDULA_WITH_CUDA)
    list(REMOVE_ITEM tests device/compiler_test.cpp)
endif()
add_executable(undula_tests ${tests} emulated_gpu.cpp fuzz/targets.cpp support.cpp threaded_team.cpp)
set_source_files_properties(emulated_gpu.cpp fuzz/replay_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "UNDULA_COMPILER=\"${CMAKE_CXX_COMPILER}\";UNDULA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_include_directories(undula_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# They take longer to compile than to run.
target_compile_options(undula_tests PRIVATE $<IF:$<BOOL:${UNDULA_SANITIZE}>,-O0,-O1>)
undula_group_by_folder(undula_tests ON)
target_link_libraries(undula_tests PRIVATE undula_objects GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})

# Only the preset "fuzz" can link this.
add_executable(undula_fuzz EXCLUDE_FROM_ALL fuzz/driver.cpp fuzz/targets.cpp support.cpp)
target_include_directories(undula_fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(undula_fuzz PRIVATE undula_objects GTest::gmock -fsanitize=fuzzer)

add_library(undula_faults MODULE faults.cpp)
add_library(undula_old_driver MODULE old_driver.cpp)
target_link_options(undula_old_driver PRIVATE LINKER:-soname,libcuda.so.1)

include(GoogleTest)
gtest_discover_tests(undula_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
