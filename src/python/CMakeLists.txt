# The module holds the library and the program's commands, so a wheel needs no other binary.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(undula_python NB_SUPPRESS_WARNINGS arrays.cpp calls.cpp fft.cpp module.cpp solvers.cpp values.cpp)
target_link_libraries(undula_python PRIVATE undula_commands undula_objects)
undula_group_by_folder(undula_python ${UNDULA_UNITY})
# Another library in the process may bring a CUDA runtime of its own.
target_link_options(undula_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/undula)
set_target_properties(undula_python PROPERTIES
    OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
    install(TARGETS undula_python DESTINATION undula COMPONENT python)
    return()
endif()

# With links to the sources beside the module, the build folder holds a whole package.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/undula ${PROJECT_SOURCE_DIR}/python/undula/*)
list(REMOVE_ITEM sources __pycache__)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS sources)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/undula/${name} ${package}/${name} SYMBOLIC)
endforeach()
