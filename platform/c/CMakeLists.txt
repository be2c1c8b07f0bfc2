# Builds the library with cargo, and gives it as `Pipit::pipit`. docs/c-build.md is the manual.
cmake_minimum_required(VERSION 3.21)

file(READ include/pipit.h header)
string(REGEX MATCHALL "#define PIPIT_VERSION_[A-Z]+ [0-9]+" version "${header}")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(Pipit VERSION ${version} DESCRIPTION "A host for WebAssembly game mods" LANGUAGES C)

set(PIPIT_FEATURES default CACHE STRING "The cargo features of pipit-c, as a list")
set(PIPIT_PROFILE release CACHE STRING "The cargo profile: release, size or dev")
set(PIPIT_RUST_TARGET "" CACHE STRING "Rust's name for the target, or the full path of its JSON file")
set(PIPIT_CARGO_FLAGS "" CACHE STRING "Further arguments of `cargo build`, as a list")
set(PIPIT_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(PIPIT_CARGO cargo HINTS ENV PATH PATHS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(cargo_flags --locked --profile ${PIPIT_PROFILE} --target-dir "${PIPIT_TARGET_DIR}")

if(PIPIT_RUST_TARGET)
    list(APPEND cargo_flags --target "${PIPIT_RUST_TARGET}")
elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "This is a cross build, so set PIPIT_RUST_TARGET to Rust's name for the target.")
endif()

set(features ${PIPIT_FEATURES})
list(REMOVE_ITEM features default)
list(TRANSFORM features PREPEND --features=)
list(APPEND cargo_flags ${features})
if(NOT "default" IN_LIST PIPIT_FEATURES)
    list(APPEND cargo_flags --no-default-features)
endif()

if(NOT "default" IN_LIST PIPIT_FEATURES AND NOT "std" IN_LIST PIPIT_FEATURES)
    # Only `std` can unwind. Without LTO, a prebuilt `core` would still ask for its unwinder.
    list(APPEND cargo_flags "--config=profile.${PIPIT_PROFILE}.panic='abort'"
        "--config=profile.${PIPIT_PROFILE}.lto=true")
    set(system_libraries "")
elseif(WIN32)
    set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
else()
    set(system_libraries pthread ${CMAKE_DL_LIBS} m)
endif()

cmake_path(GET PIPIT_RUST_TARGET FILENAME target_folder)
string(REGEX REPLACE "\\.json$" "" target_folder "${target_folder}")
string(REGEX REPLACE "^dev$" debug profile_folder ${PIPIT_PROFILE})
set(cargo_name ${CMAKE_STATIC_LIBRARY_PREFIX}pipit_c${CMAKE_STATIC_LIBRARY_SUFFIX})
set(library_name ${CMAKE_STATIC_LIBRARY_PREFIX}pipit${CMAKE_STATIC_LIBRARY_SUFFIX})
set(unsealed "${PROJECT_BINARY_DIR}/${cargo_name}")
set(library "${PROJECT_BINARY_DIR}/${library_name}")

# Cargo knows what has changed, so it always runs. The copy is touched only if the library differs.
add_custom_target(pipit_cargo
    COMMAND "${PIPIT_CARGO}" build ${cargo_flags} ${PIPIT_CARGO_FLAGS}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
        "${PIPIT_TARGET_DIR}/${target_folder}/${profile_folder}/${cargo_name}" "${unsealed}"
    BYPRODUCTS "${unsealed}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

if(WIN32 OR APPLE)
    find_program(PIPIT_LLVM_AR llvm-ar NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    find_program(PIPIT_LLVM_NM llvm-nm NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    find_program(PIPIT_LLVM_OBJCOPY llvm-objcopy NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    set(seal "${PROJECT_SOURCE_DIR}/cmake/rename-symbols.cmake")
    set(tools "-DAR=${PIPIT_LLVM_AR}" "-DNM=${PIPIT_LLVM_NM}" "-DOBJCOPY=${PIPIT_LLVM_OBJCOPY}")
else()
    set(seal "${PROJECT_SOURCE_DIR}/cmake/hide-symbols.cmake")
    set(tools "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DLD=${CMAKE_LINKER}" "-DAR=${CMAKE_AR}")
endif()
add_custom_command(OUTPUT "${library}"
    COMMAND "${CMAKE_COMMAND}" ${tools} "-DINPUT=${unsealed}" "-DOUTPUT=${library}" -P "${seal}"
    DEPENDS pipit_cargo "${unsealed}" "${seal}"
    VERBATIM)
add_custom_target(pipit_library ALL DEPENDS "${library}")

add_library(Pipit::pipit STATIC IMPORTED GLOBAL)
add_dependencies(Pipit::pipit pipit_library)
set_target_properties(Pipit::pipit PROPERTIES
    IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
    INTERFACE_LINK_LIBRARIES "${system_libraries}")

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/install.cmake)
endif()
